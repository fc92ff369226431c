"""Collects the filtered chat as a reader walks its file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import accumulate

from compactor.chat import Call, Chat, Message, Removed, RemovedKind, Speaker
from compactor.filtering.calls import describe_call
from compactor.filtering.dialogue import answers_in, is_question_tool, spoken_text
from compactor.filtering.exits import reports_failure
from compactor.filtering.handovers import split_handover
from compactor.filtering.inline import Tags, replace_base64, split_thinking

LONGEST_NAME = 40
PARENT_AGENT = "parent agent"


class ChatBuilder:
    """Call `begin` at each of the file's messages, then one method for each piece in it.

    Arguments come straight from JSON, so null and wrong-typed values are taken in stride.
    """

    def __init__(self, *, in_depth: bool = False) -> None:
        self.chat = Chat()
        self._in_depth = in_depth
        self._open: Message | None = None
        self._day: str | None = None
        self._names: dict[Speaker, str | None] = {}
        self._calls: dict[str, Call] = {}
        self._last_call: Call | None = None
        self._open_file = ""
        self._questions: object = None

    def begin(self, time: object = None) -> None:
        """Start a new message. `time` is ISO text, or epoch seconds or milliseconds."""
        self._open = None
        self._names = {}
        self._day = _day_of(time) or self._day

    def name(self, role: Speaker, name: object) -> None:
        """Who speaks in this role, until the next `begin`. Another name starts another message."""
        name = " ".join(name.split())[:LONGEST_NAME] or None if isinstance(name, str) else None
        if name != self._names.get(role):
            self._names[role], self._open = name, None

    def say(self, role: Speaker, text: object, *, joiner: str = "\n\n") -> None:
        if not isinstance(text, str) or not text:
            if text:
                self.remove("unknown item")
            return
        # A reply may open like a hand-over, if the user asked for one. Only a label marks it there.
        if role == "user" or (role == "assistant" and text.startswith("[")):
            summary, text = split_handover(text)
            self.say("summary", summary)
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
        # With no other reference to it, a string grows in place; copying it for each block would be quadratic.
        whole, message.text = message.text, ""
        whole += joiner + text if whole else text
        message.text = whole

    def system(self, text: object) -> None:
        if isinstance(text, str) and text.strip():
            self.chat.system.append(text)

    def attachment(self, role: Speaker, kind: str, name: object = None, *, content: object = "") -> None:
        named = isinstance(name, str) and name and not name.startswith("data:")
        self.say(role, f"[{kind}: {str(name)[:200]}]" if named else f"[{kind}]")
        self.remove("attachment", content)

    def say_typed(self, text: str, injected: Tags, role: Speaker = "user") -> None:
        """The user's words, without what the app put among them."""
        for tag, piece in injected.split(text):
            if tag:
                self.remove("injected text", piece)
            else:
                self.say(role, piece)

    def call(self, tool: object, arguments: object = None, call_id: object = None, *, failed: bool = False) -> None:
        name = tool if isinstance(tool, str) and tool else "tool"
        if (text := spoken_text(name, arguments)) is not None:
            self.say("assistant", text)
            self._last_call = None
            return
        call = describe_call(name, arguments, self.chat.project)
        call.failed = failed
        # SWE-agent's edits name no file: they go to the one that was opened last.
        if name in ("open", "create"):
            self._open_file = call.target
        elif call.kind == "edit" and not call.target:
            call.target, call.kind = self._open_file, "edit" if self._open_file else "other"
        if is_question_tool(name):
            call.kind, self._questions = "ask", arguments
        self._message("assistant").calls.append(call)
        self._last_call = call
        if isinstance(call_id, str):
            self._calls[call_id] = call
        self.remove("tool input", arguments)

    def result(self, output: object, call_id: object = None, *, failed: bool | None = None) -> None:
        """A tool's output. With no id, it belongs to the latest call; with no verdict, its wrapper may give one."""
        call = self.call_for(call_id)
        # A file that was read may hold anything.
        if call and failed is None and not (call.kind == "read" and isinstance(output, str)):
            failed = reports_failure(output)
        if call and failed:
            call.failed = True
        self.remove("tool result", output)
        if call and call.kind == "ask" and not failed:
            for question, answer in answers_in(output, self._questions):
                self.answered(question, answer)

    def answered(self, question: object, answer: object) -> None:
        """A question that the app put to the user in the middle of a reply."""
        self._open = None
        self.say("assistant", question)
        self.say("user", answer)

    def as_parent_agent(self) -> Speaker:
        """The role for an agent's prompt to its sub-agent: the file gives it as the user's, but no person said it."""
        self.name("assistant", PARENT_AGENT)
        return "assistant"

    def call_for(self, call_id: object) -> Call | None:
        return self._calls.get(call_id) if isinstance(call_id, str) else self._last_call

    def remove(self, kind: RemovedKind, content: object = "") -> None:
        self.chat.removed.append(Removed(kind, _as_text(content), len(self.chat.messages)))

    def inactive(self, count: int) -> None:
        """Messages on a dead branch, undone, or replaced by the app's own summary."""
        for _ in range(count):
            self.remove("inactive message")

    @contextmanager
    def superseded(self) -> Iterator["ChatBuilder"]:
        """A builder for what the app's own summary replaced. It adds nothing to the messages or the counts."""
        earlier = ChatBuilder() if self._in_depth else _SpeechOnly()
        earlier.chat.project = self.chat.project
        yield earlier
        kept = (message.role != "summary" for message in earlier.chat.messages)
        places = list(accumulate(kept, initial=len(self.chat.superseded)))
        self.chat.superseded_removed += [item._replace(position=places[item.position]) for item in earlier.chat.removed]
        self.chat.superseded += [message for message in earlier.chat.messages if message.role != "summary"]

    def _message(self, role: Speaker) -> Message:
        if self._open is None or self._open.role != role:
            self._open = Message(role, day=self._day, name=self._names.get(role))
            self.chat.messages.append(self._open)
        return self._open


class _SpeechOnly(ChatBuilder):
    def remove(self, kind: RemovedKind, content: object = "") -> None:
        """Nothing is kept or counted."""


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
