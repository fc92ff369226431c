"""Collects the filtered chat as a reader walks its file."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import accumulate

from compactor.chat import (
    PARENT_AGENT,
    Call,
    CallOutcome,
    Chat,
    Event,
    EventKind,
    Message,
    Removed,
    RemovedKind,
    Speaker,
)
from compactor.filtering.calls import describe_call, fields_of
from compactor.filtering.dialogue import answers_in, is_question_tool, spoken_text
from compactor.filtering.exits import outcome_of
from compactor.filtering.handovers import split_handover
from compactor.filtering.inline import Tags, replace_base64, split_thinking

LONGEST_NAME = 40
PLAN_TOOL = "ExitPlanMode"
_PLAN_FILE = re.compile(r"has been saved to: (.+)")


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
        # Under each id, and under None, the calls that may still get a result. Some logs give parallel calls one id.
        self._calls: dict[str | None, list[Call]] = {}
        self._unread: list[Call] = []
        # The plans put to the user, by call id: each one's file and position.
        self._plans: dict[str, tuple[str, int]] = {}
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
            self._mark_read()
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
        """A speaker's words, without what the app put among them."""
        for tag, piece in injected.split(text):
            if tag:
                self.remove("injected text", piece)
            else:
                self.say(role, piece)

    def call(
        self, tool: object, arguments: object = None, call_id: object = None, *, outcome: CallOutcome = "unfinished"
    ) -> None:
        """A call is unfinished until its result comes. A file that keeps no result gives the `outcome` here."""
        name = tool if isinstance(tool, str) and tool else "tool"
        self._mark_read()
        if (text := spoken_text(name, arguments)) is not None:
            self.say("assistant", text)
            self._calls.pop(None, None)
        else:
            call = self._described(name, arguments)
            call.end(outcome)
            for key in {None, call_id if isinstance(call_id, str) else None}:
                self._await(call, key)
            self._message("assistant").calls.append(call)
            call.arguments = _as_text(arguments)
            self._remove("tool input", call.arguments)
        if name == PLAN_TOOL:
            self._plans[str(call_id)] = str(fields_of(arguments).get("planFilePath") or ""), len(self.chat.messages)

    def _described(self, name: str, arguments: object) -> Call:
        call = describe_call(name, arguments, self.chat.project)
        # SWE-agent's edits name no file: they go to the one that was opened last.
        if name in ("open", "create"):
            self._open_file = call.target
        elif call.kind == "edit" and not call.target:
            call.target, call.kind = self._open_file, "edit" if self._open_file else "other"
        if is_question_tool(name):
            call.kind, call.effect, self._questions = "ask", "thinks", arguments
        return call

    def result(
        self, output: object, call_id: object = None, *, failed: bool | None = None, outcome: CallOutcome | None = None
    ) -> None:
        """A tool's output. With no id, it belongs to the latest call; with no verdict, its wrapper may give one."""
        self._remove("tool result", text := _as_text(output))
        if plan := self._plans.pop(str(call_id), None):
            self._plan_answered(*plan, text, is_refused=bool(failed))
        waiting = self._calls.get(call_id if isinstance(call_id, str) else None, [])
        while len(waiting) > 1 and waiting[0].stopped != "unfinished":
            del waiting[0]
        if not waiting:
            return
        call = waiting[0]
        outcome = outcome or outcome_of(call, output, text, failed=call.failed or failed)
        if call.stopped != "refused":
            call.end(outcome)
        call.output, call.is_unread = text or call.output, True
        self._unread.append(call)
        if call.kind == "ask" and outcome == "done":
            for question, answer in answers_in(output, self._questions):
                self.answered(question, answer)

    def _plan_answered(self, file: str, position: int, output: str, *, is_refused: bool) -> None:
        file = saved[1] if (saved := _PLAN_FILE.search(output)) else file
        self.chat.events.append(Event("plan refused" if is_refused else "plan approved", file, position))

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
        calls = self._calls.get(call_id if isinstance(call_id, str) else None)
        return calls[0] if calls else None

    def event(self, kind: EventKind, text: object) -> None:
        if isinstance(text, str) and text:
            self.chat.events.append(Event(kind, text, len(self.chat.messages)))

    def remove(self, kind: RemovedKind, content: object = "") -> None:
        self._remove(kind, _as_text(content))

    def _remove(self, kind: RemovedKind, text: str) -> None:
        self.chat.removed.append(Removed(kind, text, len(self.chat.messages)))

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
        self.chat.events += [event._replace(position=0) for event in earlier.chat.events]
        self.chat.superseded += [message for message in earlier.chat.messages if message.role != "summary"]

    def _mark_read(self) -> None:
        while self._unread:
            self._unread.pop().is_unread = False

    def _await(self, call: Call, key: str | None) -> None:
        waiting = self._calls.get(key)
        if waiting and waiting[-1].stopped == "unfinished" and self._open and self._open.calls[-1:] == waiting[-1:]:
            waiting.append(call)
        else:
            self._calls[key] = [call]

    def _message(self, role: Speaker) -> Message:
        if self._open is None or self._open.role != role:
            self._open = Message(role, day=self._day, name=self._names.get(role))
            self.chat.messages.append(self._open)
        return self._open


class _SpeechOnly(ChatBuilder):
    def _remove(self, kind: RemovedKind, text: str) -> None:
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
