"""Which chat of an original each chat of a result was made from."""

from collections import Counter

from compactor.chat import Chat
from compactor.lookup.chat_file import ChatFile, read_leniently
from compactor.lookup.whole_chat import text_of
from compactor.summary.header import Header, Origin
from compactor.text.words import words

OPENING_MESSAGES = 3


def pair_chats(
    result: ChatFile, numbers: list[int], headers: dict[int, Header], source: ChatFile, origin: Origin | None
) -> dict[int, int]:
    """For those of these chats of the result that are in the source, their numbers there."""
    is_unchanged = origin is None or source.bears(origin)
    if origin and origin.chat and is_unchanged:
        return dict.fromkeys(numbers, origin.chat) if origin.chat <= source.count else {}
    if result.count == source.count and (is_unchanged or source.count == 1):
        return {number: number for number in numbers}
    if origin:
        numbers = [number for number in numbers if number in headers and headers[number].origin == origin]
    if source.count == 1:
        return dict.fromkeys(numbers, 1)
    # A newer export has other chats in another order, so each is known by what only it holds.
    wanted = {mark for stored in result.at(numbers) for mark in _marks(read_leniently(stored))}
    owners: dict[int, int | None] = {}
    for stored in source.chats():
        for mark in _marks(read_leniently(stored)) & wanted:
            owners[mark] = None if mark in owners else stored.number
    pairs = {}
    for stored in result.at(numbers):
        votes = Counter(filter(None, map(owners.get, _marks(read_leniently(stored)))))
        # Stray words point to many chats, so one that has been deleted gets no partner.
        pairs |= {stored.number: owner for owner, count in votes.most_common(1) if 2 * count > votes.total()}
    return pairs


def _marks(chat: Chat) -> set[int]:
    """Its words, its title and its whole messages. A result keeps the last two kinds as they are."""
    messages = [*chat.superseded, *chat.messages]
    texts = [message.with_calls() for message in messages]
    return set(map(hash, [*words("\n".join(texts)), *texts, chat.title]))


def starts_alike(result: ChatFile, source: ChatFile, pairs: dict[int, int]) -> bool:
    """A result of `--strip-only` has no stamp, but holds its original's messages whole."""
    for short, whole in zip(result.at(list(pairs)), source.at(list(pairs.values())), strict=True):
        if opening := read_leniently(whole).messages[:OPENING_MESSAGES]:
            text = text_of(read_leniently(short))
            return all(message.text in text for message in opening)
    return False
