"""Tell when a file only passes for a known format, or is mostly beyond its reader."""

from collections import Counter
from typing import Any

from compactor.chat import Chat
from compactor.errors import CompactError
from compactor.formats.fields import as_dict, as_text, dig, first_dicts
from compactor.patterns import lazy_pattern

# Apps add kinds of line in most releases, so a few unknown ones say nothing.
FEWEST_UNKNOWN = 3
_IFLOW_ID = lazy_pattern(r"session-[0-9a-f-]{36}")


def refuse_look_alike(record: Any) -> None:
    for app, is_its in (("Amp", _is_amp), ("iFlow", _is_iflow), ("Grok CLI", _is_grok)):
        if is_its(record):
            raise CompactError(f"it is a chat of {app}, whose format is not supported")


def check_understood(chat: Chat, format_name: str) -> None:
    """Fail if most of the chat could not be placed, or if what could not may well be one side of it."""
    removed = Counter(item.kind for item in chat.removed)
    unknown = removed.pop("unknown item", 0)
    known = len(chat.messages) + len(chat.superseded) + removed.total() - removed["inactive message"]
    is_one_sided = len({message.role for message in chat.messages}) < 2
    if unknown >= FEWEST_UNKNOWN and unknown > (known / 2 if is_one_sided else known):
        raise CompactError(
            f"it looks like {format_name}, but {unknown:,} of its {unknown + known:,} items are of an unknown type "
            f"or cut off from the rest; to use the others all the same, add --from {format_name}"
        )


def _is_amp(record: Any) -> bool:
    is_thread = "v" in as_dict(record) and as_text(dig(record, "id")).startswith("T-")
    return is_thread and any("messageId" in message for message in first_dicts(dig(record, "messages")))


def _is_iflow(record: Any) -> bool:
    return any(
        "parentUuid" in line and _IFLOW_ID.fullmatch(as_text(line.get("sessionId"))) for line in first_dicts(record)
    )


def _is_grok(record: Any) -> bool:
    return any(
        line.get("type") in ("user", "assistant")
        and not line.keys().isdisjoint(("synthetic_reason", "prompt_index", "model_fingerprint", "model_id"))
        and "role" not in line
        for line in first_dicts(record)
    )
