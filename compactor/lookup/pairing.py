"""Which chat of an original each chat of a result was made from."""

from collections import Counter

from compactor.chat import Chat
from compactor.lookup.chat_file import ChatFile, read_leniently
from compactor.lookup.whole_chat import text_of
from compactor.secrets import Secrets
from compactor.summary.header import Header, Origin
from compactor.summary.history import History
from compactor.text.sentences import CUT
from compactor.text.words import words

OPENING_MESSAGES = 3
# In characters. Any two chats may share a "Thanks!".
LEAST_QUOTED = 40


def pair_chats(
    result: ChatFile, numbers: list[int], headers: dict[int, Header], source: ChatFile, origin: Origin | None
) -> dict[int, int]:
    """For those of these chats of the result that are in the source, their numbers there."""
    is_unchanged = origin is None or source.bears(origin)
    if origin and origin.chat:
        if not is_unchanged:
            return _by_content(result, numbers, source)
        return dict.fromkeys(numbers, origin.chat) if source.holds_at_least(origin.chat) else {}
    if result.count == source.count and (is_unchanged or source.count == 1):
        return {number: number for number in numbers}
    if origin:
        numbers = [number for number in numbers if number in headers and headers[number].origin == origin]
    return dict.fromkeys(numbers, 1) if source.count == 1 else _by_content(result, numbers, source)


def _by_content(result: ChatFile, numbers: list[int], source: ChatFile) -> dict[int, int]:
    """A newer export has other chats in another order, so each is known by what only it holds."""
    wanted = {mark for stored in result.at(numbers) for mark in _marks(read_leniently(stored))}
    owners: dict[int, int | None] = {}
    for stored in source.chats():
        for mark in _marks(read_leniently(stored)) & wanted:
            owners[mark] = None if mark in owners else stored.number
    pairs = {}
    for stored in result.at(numbers):
        votes = Counter(filter(None, map(owners.get, _marks(read_leniently(stored)))))
        for owner, count in votes.most_common(1):
            if 2 * count > votes.total():
                pairs[stored.number] = owner
    # Stray words can give a chat that has been deleted a partner all the same.
    return {
        short.number: whole.number
        for short, whole in zip(result.at(list(pairs)), source.at(list(pairs.values())), strict=True)
        if _is_made_from(read_leniently(short), read_leniently(whole))
    }


def _is_made_from(short: Chat, whole: Chat) -> bool:
    """Whether it has the chat's title, or its summary or the turns that follow that are mostly the chat's words."""
    if short.title and short.title == whole.title:
        return True
    history = History.of(short)
    copies = history.messages[: len(history.earlier.header.following)] if history.earlier else history.messages
    text = " ".join(text_of(Chat([*whole.superseded, *whole.messages])).split())
    for messages in (history.entries, copies):
        lines = (line for message in messages for line in message.text.replace(CUT, "\n").splitlines())
        parts = [" ".join(line.split()) for line in lines]
        if sum(len(part) for part in parts if part in text) > max(LEAST_QUOTED, sum(map(len, parts)) / 2):
            return True
    return False


def _marks(chat: Chat) -> set[int]:
    """Its words, its title and its whole messages. A result keeps the last two kinds as they are."""
    messages = [*chat.superseded, *chat.messages]
    texts = [message.with_calls() for message in messages]
    return set(map(hash, [*words("\n".join(texts)), *texts, chat.title]))


def starts_alike(result: ChatFile, source: ChatFile, pairs: dict[int, int]) -> bool:
    """A result of `--strip-only` has no stamp, but holds its original's messages whole, but for secrets."""
    for short, whole in zip(result.at(list(pairs)), source.at(list(pairs.values())), strict=True):
        if opening := read_leniently(whole).messages[:OPENING_MESSAGES]:
            text = text_of(read_leniently(short))
            secrets = Secrets(message.with_calls() for message in read_leniently(whole).messages)
            return all(message.text in text or secrets.mask(message.text)[0] in text for message in opening)
    return False
