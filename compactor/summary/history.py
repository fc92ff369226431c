"""A chat as it is summarised: our earlier summary of it, if there is one, and the numbered messages since."""

import re
from dataclasses import dataclass, field, replace

from compactor.chat import Chat, Event, Message
from compactor.patterns import lazy_pattern
from compactor.rules.rule import SUPERSEDED
from compactor.summary.calls_made import CallMade
from compactor.summary.identity import Identity
from compactor.summary.markup import SPEAKER_LABELS
from compactor.summary.parse import after_summary, parse_summary
from compactor.summary.summary import Summary
from compactor.summary.task import OpenTask, parse_task

_NOT_IN_A_NAME = lazy_pattern(r"[\s():*\[\]#]+")
LONGEST_NAME = 40


@dataclass(frozen=True)
class History:
    # The messages that stand whole. Their numbers go on from the earlier summary's.
    messages: list[Message]
    earlier: Summary | None = None
    # What is carried over from earlier identity blocks.
    identity: Identity = field(default_factory=Identity)
    # What an app's own summary took the place of.
    superseded: list[Message] = field(default_factory=list)
    project: str | None = None
    branch: str | None = None
    # With message numbers for positions.
    events: list[Event] = field(default_factory=list)
    # The last task that an earlier round handed over. In `messages`, its first request stands for it.
    task: OpenTask | None = None
    # The rest of such tasks: later requests and calls, and what was kept of other messages.
    handed_over: list[Message] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)

    @classmethod
    def of(cls, chat: Chat) -> "History":
        earlier, messages = _split(chat.messages)
        oldest, superseded = _split(chat.superseded)
        history = cls.after(earlier, messages)
        if oldest and not earlier:
            # The app has summarised a result of ours, and numbers start again.
            rules = tuple(rule._replace(number=SUPERSEDED, replaces=None) for rule in oldest.identity.rules)
            history = replace(history, identity=replace(oldest.identity, rules=rules))
        superseded = [_numbered(message, SUPERSEDED) for message in cls.after(oldest, superseded).with_handed_over]
        numbers = [SUPERSEDED] * (1 + len(chat.messages) - len(messages)) + [m.number for m in history.messages]
        events = [event._replace(position=numbers[event.position]) for event in chat.events]
        return replace(history, superseded=superseded, project=chat.project, branch=chat.branch, events=events)

    @classmethod
    def after(cls, earlier: Summary | None, messages: list[Message]) -> "History":
        known = earlier.header.following if earlier and earlier.header.total else ()
        last, task = _total(earlier), None
        history = cls([], earlier, earlier.identity if earlier else Identity())
        for place, message in enumerate(messages):
            number = known[place] if place < len(known) else last + 1
            if message.role == "user" and (found := parse_task(message.text)):
                task = _restored(*found, number)
                message = task.requests[0]
                history.handed_over.extend(rest := [*task.requests[1:], *task.steps()])
                history.notes.extend(task.notes)
                last = max([last, *(other.number for other in (*rest, *task.notes))])
                if task.last_step and place == len(messages) - 1:
                    rest[-1].calls[0].is_unread = True
            history.messages.append(_numbered(message, number))
            last = max(last, number)
        return replace(history, task=task)

    @property
    def entries(self) -> list[Message]:
        return [*(self.earlier.entries if self.earlier else ()), *self.notes]

    @property
    def earlier_calls(self) -> list[CallMade]:
        return self.earlier.calls if self.earlier else []

    @property
    def earlier_total(self) -> int:
        return _total(self.earlier)

    @property
    def with_handed_over(self) -> list[Message]:
        """The messages, with those that a task stands for in their places."""
        if not self.task:
            return self.messages
        # With --keep-last, a request may stand both by itself and in its task.
        distinct = {(m.number, m.text or id(m)): m for m in (*self.messages, *self.handed_over)}
        return sorted(distinct.values(), key=lambda message: message.number)

    @property
    def total(self) -> int:
        return max([self.earlier_total, *(m.number for m in (*self.messages, *self.handed_over, *self.notes))])


def _restored(before: str, task: OpenTask, after: str, start: int) -> OpenTask:
    """The task as it stands at this number. Roles that must alternate may have put other words in its message."""
    requests = list(task.requests)
    requests[0] = replace(requests[0], text="\n\n".join(filter(None, [before, requests[0].text])))
    requests[-1] = replace(requests[-1], text="\n\n".join(filter(None, [requests[-1].text, after])))
    return replace(task, requests=requests).moved(start - task.start)


def relative_to(project: str | None, text: str) -> str:
    """Paths from the project folder."""
    if not project or len(root := project.rstrip("/\\")) < 2 or root not in text:
        return text
    return re.sub(rf"{re.escape(root)}(?<![\w./-]{re.escape(root)})[/\\](?=[\w.])", "", text)


def _split(messages: list[Message]) -> tuple[Summary | None, list[Message]]:
    summary = parse_summary(messages[0].text) if messages else None
    return summary, after_summary(messages) if summary else messages


def _total(summary: Summary | None) -> int:
    return (summary.header.total or max((entry.number for entry in summary.entries), default=0)) if summary else 0


def _numbered(message: Message, number: int) -> Message:
    return Message(message.role, message.text, message.calls, message.day, number, message.name)


def label_name(name: str | None) -> str | None:
    """A speaker's name as a label can hold it."""
    plain = name and _NOT_IN_A_NAME.sub(" ", name)[:LONGEST_NAME].strip()
    return plain if plain and plain not in SPEAKER_LABELS.values() else None
