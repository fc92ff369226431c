"""Find the one chat of a file that `--chat` names."""

import io
from collections.abc import Iterable
from contextlib import suppress

from compactor.accents import fold
from compactor.errors import CompactError, UsageError
from compactor.files.stored import StoredChat
from compactor.formats import Document, Source
from compactor.formats.titles import title_of

LISTED_MATCHES = 10


def pick_chat(chats: Iterable[StoredChat], wanted: str) -> StoredChat:
    """By its number, its id or words of its title. Digits alone are never words of a title."""
    wanted = wanted.strip()
    terms = fold(wanted).split()
    if not terms:
        raise UsageError("--chat needs a number, an id or words of a title")
    titles: dict[int, str] = {}
    found, count = None, 0
    for count, stored in enumerate(chats, 1):
        if wanted.lstrip("0") == str(count):
            return stored
        with suppress(CompactError):
            if not wanted.isdigit() and stored.may_hold([max(terms, key=len)]) and (title := _match(stored, terms)):
                found, titles[count] = stored, title
    if len(titles) > 1:
        listed = [f'{number} "{title}"' for number, title in titles.items()][:LISTED_MATCHES]
        more = f" and {len(titles) - len(listed):,} more" * (len(titles) > len(listed))
        raise CompactError(f'{len(titles):,} chats match "{wanted}": {", ".join(listed)}{more}; give --chat a number')
    if found is None:
        what = f"it has no chat {wanted}" if wanted.isdigit() else f'no chat\'s id or title matches "{wanted}"'
        raise CompactError(f"{what}; --list shows the {count:,} that it holds")
    return found


def _match(stored: StoredChat, terms: list[str]) -> str | None:
    """The chat's title, if the terms are its id or are all in that title."""
    chat = stored.read()
    if terms == [fold(stored.format.chat_id(stored.record) or "")]:
        return title_of(chat)
    # Masking a title takes a look at the whole chat, so one that cannot match is spared that.
    if chat.title and not _holds(chat.title, terms):
        return None
    return title if _holds(title := title_of(chat), terms) else None


def _holds(title: str, terms: list[str]) -> bool:
    return all(map(fold(title).__contains__, terms))


def as_own_file(stored: StoredChat, document: Document) -> Source:
    """One chat of many, as a file of the same kind. An app that imports a list still gets one."""
    try:
        stored.read()
    except CompactError as error:
        raise CompactError(f"chat {stored.number}: {error}") from error
    text = stored.content.text.encode()
    data = text if document.layout.kind == "text" else b"".join(document.layout.join([text], None))
    return Source(io.BytesIO(data), len(data))
