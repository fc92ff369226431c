"""Replay the log of changes in which Gemini CLI keeps a session."""

from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.blocks import text_of
from compactor.formats.fields import as_dict, as_list, as_text, dicts, dig

Item = dict[str, Any]


def replay(lines: list[Item], chat: ChatBuilder) -> tuple[list[Item], list[Item]]:
    """The messages that the app's own summaries replaced, and those that are left."""
    messages: dict[str, Item] = {}
    superseded: list[Item] = []
    seen: set[str] = set()
    # Messages are also removed for other reasons: only the removal that follows a new summary is its work.
    has_new_summary = False
    for line in lines:
        added = [line] if "type" in line else dicts(line.get("messages") or dig(line, "$set", "messages"))
        removed = []
        if isinstance(dig(line, "$set", "messages"), list):
            removed, messages = list(messages.values()), {}
        elif "$rewindTo" in line:
            # Like the app, go back to the start if there is no such message.
            while messages and messages.popitem()[0] != line["$rewindTo"]:
                pass
        elif "$patch" in line:
            removed = _patch(messages, as_dict(line["$patch"]))
        elif not added and line.keys().isdisjoint(("$set", "sessionId")):
            chat.remove("unknown item")
        for message in added:
            key = as_text(message.get("id")) or str(len(seen))
            has_new_summary |= key not in seen and "</state_snapshot>" in text_of(message.get("content"))
            seen.add(key)
            messages[key] = message
        if removed and has_new_summary:
            superseded += _without_kept(removed, list(messages.values()))
            has_new_summary = False
    chat.inactive(len(seen) - len(messages))
    return superseded, list(messages.values())


def _patch(messages: dict[str, Item], patch: Item) -> list[Item]:
    """Gives the messages that it removes."""
    for update in (patch, *dicts(patch.get("updates"))):
        if old := messages.get(key := as_text(update.get("id"))):
            changes = {as_text(call.get("id")): call for call in dicts(update.get("toolCalls"))}
            calls = [call | changes.get(as_text(call.get("id")), {}) for call in dicts(old.get("toolCalls"))]
            messages[key] = old | update | {"toolCalls": calls}
    gone = set(map(as_text, as_list(patch.get("removeIds"))))
    removed = [messages.pop(key) for key in list(messages) if key in gone] if gone else []
    for key in map(as_text, as_list(patch.get("orderIds"))):
        if key in messages:
            messages[key] = messages.pop(key)
    return removed


def _without_kept(removed: list[Item], kept: list[Item]) -> list[Item]:
    """The last turns outlive a summary, though not always under their old ids."""
    texts = {text_of(message.get("content")) for message in kept} | {""}
    while removed and text_of(removed[-1].get("content")) in texts:
        removed.pop()
    return removed
