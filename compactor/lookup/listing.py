"""What `--list` says of each chat."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from compactor.errors import CompactError
from compactor.files.rewrite import CHUNK_CHARACTERS
from compactor.files.stored import StoredChat
from compactor.files.workers import WORKER_DIED, core_count, ordered_map
from compactor.formats.titles import title_of
from compactor.pipeline import tokens_of
from compactor.secrets import mask_secrets

BLANK = "(empty)"


@dataclass(frozen=True)
class Listed:
    number: int
    title: str | None = None
    # The last day on which something was said.
    date: str | None = None
    # With tool results, as the report's "Original".
    tokens: int | None = None
    id: str | None = None
    # Why it cannot be read.
    reason: str | None = None


def list_chats(chats: Iterable[StoredChat], *, is_large: bool) -> Iterator[Listed]:
    return ordered_map(
        _listed,
        chats,
        core_count() if is_large else 1,
        threads=False,
        weigh=lambda stored: len(stored.content.text) / CHUNK_CHARACTERS,
        lost=lambda stored: Listed(stored.number, reason=WORKER_DIED),
    )


def _listed(stored: StoredChat) -> Listed:
    try:
        chat = stored.read()
    except CompactError as error:
        return Listed(stored.number, reason=str(error))
    title = title_of(chat) if chat.messages or chat.title else BLANK
    date = max((message.day for message in chat.messages if message.day), default=None)
    own_id = stored.format.chat_id(stored.record)
    return Listed(stored.number, title, date, tokens_of(chat).original, own_id and mask_secrets(own_id)[0])
