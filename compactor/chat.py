"""A chat after filtering, in the one form that every stage shares."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# "summary" is an app's own earlier summary: history, and nobody's typed words.
Speaker = Literal["user", "assistant", "summary"]
CallKind = Literal["edit", "run", "read", "plan", "ask", "other"]
# "checks" runs tests, a linter or a build. "thinks" covers the agent's own notes and lists.
Effect = Literal["changes", "checks", "looks", "thinks"]
# "unfinished" has no result: it was stopped, or the chat ends before it.
CallOutcome = Literal["done", "failed", "refused", "unfinished"]
EventKind = Literal[
    "first branch", "skill", "plan approved", "plan refused", "agent started", "agent ended", "report", "pull request"
]
RemovedKind = Literal[
    "tool result", "tool input", "thinking block", "injected text", "attachment", "inactive message", "unknown item"
]
# The name under which a sub-agent's file shows the prompts that no person typed.
PARENT_AGENT = "parent agent"


@dataclass(slots=True)
class Call:
    """What is left of a tool call: the tool and its path or command."""

    tool: str
    target: str
    kind: CallKind = "other"
    failed: bool = False
    # Why it did not run to its end. Apps also report that as a failure.
    stopped: Literal["refused", "unfinished"] | None = None
    effect: Effect = "changes"
    # As the filter took them out, for a task that is handed over. They are no part of the filtered chat.
    arguments: str = field(default="", repr=False, compare=False)
    output: str = field(default="", repr=False, compare=False)
    # The assistant has said and done nothing since the output came.
    is_unread: bool = field(default=False, compare=False)
    # The app carried it out after the answer, so nobody waits for its result.
    ends_turn: bool = False

    @property
    def outcome(self) -> CallOutcome:
        return self.stopped or ("failed" if self.failed else "done")

    def end(self, outcome: CallOutcome) -> None:
        self.failed = outcome == "failed"
        self.stopped = "refused" if outcome == "refused" else "unfinished" if outcome == "unfinished" else None

    def line(self) -> str:
        outcome = "" if self.outcome == "done" else f" ({self.outcome})"
        return f"[{self.tool}{': ' if self.target else ''}{self.target}{outcome}]"


@dataclass(slots=True)
class Message:
    """Some text, then the calls that followed it."""

    role: Speaker
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    day: str | None = None
    number: int = 0
    # The speaker's name, where the file gives one.
    name: str | None = None

    def with_calls(self) -> str:
        if not self.calls:
            return self.text
        return "\n".join(filter(None, [self.text, *(call.line() for call in self.calls)]))


class Removed(NamedTuple):
    """Something the filter took out, and how many messages came before it."""

    kind: RemovedKind
    text: str
    position: int


class Event(NamedTuple):
    """Something about the session that no message or call shows, and how many messages came before it."""

    kind: EventKind
    text: str
    position: int


@dataclass(slots=True)
class Chat:
    messages: list[Message] = field(default_factory=list)
    system: list[str] = field(default_factory=list)
    removed: list[Removed] = field(default_factory=list)
    # What was said on the active branch before the app's own summary took its place. Rules are still read from it.
    superseded: list[Message] = field(default_factory=list)
    # What the filter took out of those messages, if the chat was read in depth.
    superseded_removed: list[Removed] = field(default_factory=list)
    # The working folder of a coding agent.
    project: str | None = None
    branch: str | None = None
    events: list[Event] = field(default_factory=list)
    title: str | None = None
