"""Collects the filtered chat as a reader walks its file."""

import json
from datetime import UTC, datetime

from compactor.chat import Call, Chat, Message, Removed, RemovedKind, Speaker
from compactor.filtering.calls import describe_call
from compactor.filtering.inline import replace_base64, split_thinking


class ChatBuilder:
    """Call `begin` at each of the file's messages, then one method for each piece in it.

    Arguments come straight from JSON, so null and wrong-typed values are taken in stride.
    """

    def __init__(self) -> None:
        self.chat = Chat()
        self._open: Message | None = None
        self._day: str | None = None
        self._calls: dict[str, Call] = {}
        self._last_call: Call | None = None

    def begin(self, time: object = None) -> None:
        """Start a new message. `time` is ISO text, or epoch seconds or milliseconds."""
        self._open = None
        self._day = _day_of(time) or self._day

    def say(self, role: Speaker, text: object, *, joiner: str = "\n\n") -> None:
        if not isinstance(text, str) or not text:
            return
        if role == "assistant":
            text, thoughts = split_thinking(text)
            for thought in thoughts:
                self.remove("thinking block", thought)
        text, attachments = replace_base64(text)
        for _ in range(attachments):
            self.remove("attachment")
        continues = self._open is not None and self._open.role == role and not self._open.calls
        if not text.strip() and (joiner or not continues):
            return
        if not continues:
            self._open = None
        message = self._message(role)
        message.text = f"{message.text}{joiner}{text}" if message.text else text

    def system(self, text: object) -> None:
        if isinstance(text, str) and text.strip():
            self.chat.system.append(text)

    def attachment(self, role: Speaker, kind: str, name: object = None, *, content: object = "") -> None:
        named = isinstance(name, str) and name and not name.startswith("data:")
        self.say(role, f"[{kind}: {str(name)[:200]}]" if named else f"[{kind}]")
        self.remove("attachment", content)

    def call(self, tool: object, arguments: object = None, call_id: object = None, *, failed: bool = False) -> None:
        call = describe_call(tool if isinstance(tool, str) and tool else "tool", arguments, self.chat.project)
        call.failed = failed
        self._message("assistant").calls.append(call)
        self._last_call = call
        if isinstance(call_id, str):
            self._calls[call_id] = call
        self.remove("tool input", arguments)

    def result(self, output: object, call_id: object = None, *, failed: bool = False) -> None:
        """A tool's output. With no id, it belongs to the latest call."""
        call = self.call_for(call_id)
        if call and failed:
            call.failed = True
        self.remove("tool result", output)

    def call_for(self, call_id: object) -> Call | None:
        return self._calls.get(call_id) if isinstance(call_id, str) else self._last_call

    def remove(self, kind: RemovedKind, content: object = "") -> None:
        self.chat.removed.append(Removed(kind, _as_text(content), len(self.chat.messages)))

    def _message(self, role: Speaker) -> Message:
        if self._open is None or self._open.role != role:
            self._open = Message(role, day=self._day)
            self.chat.messages.append(self._open)
        return self._open


def _as_text(content: object) -> str:
    if not content:
        return ""
    return replace_base64(
        content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, default=str)
    )[0]


def _day_of(time: object) -> str | None:
    try:
        if isinstance(time, str):
            return datetime.fromisoformat(time).date().isoformat()
        if isinstance(time, int | float) and time > 1e8:
            return datetime.fromtimestamp(time / 1000 if time > 1e11 else time, UTC).date().isoformat()
    except (ValueError, OverflowError, OSError):
        pass
    return None
