"""Logs and data sets often hold their history a second time, under any key. It must not reach the new chat."""

import json
from functools import cached_property
from typing import Any

from compactor.chat import Chat
from compactor.formats.blocks import RESULT_ROLES, SPEAKERS
from compactor.formats.fields import as_dict, as_list, dig, keyword
from compactor.patterns import lazy_pattern

# A request needs these, whatever the chat quotes from them.
SETTINGS = ("tools", "functions", "response_format", "toolConfig")
# A title, a prompt or an expected answer may repeat a message. A copy repeats this many.
LEAST_REPEATED = 3
# Texts are looked for by one phrase each, and only at each end of a long chat.
MOST_PHRASES = 100
DEEPEST = 4
# Free of tags and of what JSON escapes, so that it reads the same in another envelope or encoded once more.
_PHRASE = lazy_pattern(r'[^"\\<>\x00-\x1f]{20,80}')
_DROPPED = object()


def without_copies(new: dict[str, Any], old: dict[str, Any], chat: Chat) -> dict[str, Any]:
    """The new root, less the history in the values that it took over from the old one."""
    history = _History(chat)
    root = {
        key: history.cleared(value) if value is old.get(key) and key not in SETTINGS else value
        for key, value in new.items()
    }
    return _kept(root)


class _History:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat

    def cleared(self, value: object, depth: int = 0) -> object:
        """An object loses only the keys that hold a copy."""
        if isinstance(value, dict) and depth < DEEPEST:
            value = _kept({key: self.cleared(item, depth + 1) for key, item in value.items()})
        return _DROPPED if self._is_copy(value) else value

    def _is_copy(self, value: object) -> bool:
        if not value or not isinstance(value, str | list | dict):
            return False
        if _is_dialogue(value):
            return True
        text = json.dumps(value, ensure_ascii=False)
        repeated = sum(phrase in text for phrase in self._spoken)
        return repeated >= max(2, min(LEAST_REPEATED, len(self._spoken))) or any(map(text.__contains__, self._filtered))

    @cached_property
    def _spoken(self) -> set[str]:
        return self._phrases([message.text for message in self._chat.superseded + self._chat.messages])

    @cached_property
    def _filtered(self) -> set[str]:
        hidden = (item.text for item in self._chat.removed if item.kind in ("tool result", "thinking block"))
        return self._phrases(list(filter(None, hidden))) - self._spoken

    def _phrases(self, texts: list[str]) -> set[str]:
        """Several words of each text: a path or an id is at home in other keys too. So is the system prompt."""
        settings = "\n".join([*self._chat.system, self._chat.title or ""])
        found = set()
        for text in texts[:MOST_PHRASES] + texts[MOST_PHRASES:][-MOST_PHRASES:]:
            phrases = (match[0].strip() for match in _PHRASE.finditer(text, 0, 2000))
            phrase = next((words for words in phrases if words.count(" ") > 2 or not words.isascii()), "")
            if phrase not in settings:
                found.add(phrase)
        return found


def _is_dialogue(value: object) -> bool:
    """Messages of more than one side, which may well be an older or reworded history."""
    items = as_list(value) or as_dict(value).values()
    roles = [keyword(dig(item, "role") or dig(item, "from") or dig(item, "message", "role")) for item in items]
    sides = {SPEAKERS.get(role, "tool") for role in roles if role in SPEAKERS or role in RESULT_ROLES}
    return len(sides) > 1


def _kept(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not _DROPPED}
