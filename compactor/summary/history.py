"""A chat as it is summarised: our earlier summary of it, if there is one, and the numbered messages since."""

import re
from dataclasses import dataclass, field, replace

from compactor.chat import Chat, Message
from compactor.rules.rule import SUPERSEDED
from compactor.summary.identity import Identity
from compactor.summary.markup import SPEAKER_LABELS
from compactor.summary.parse import after_summary, parse_summary
from compactor.summary.summary import Summary

_NOT_IN_A_NAME = re.compile(r"[\s():*\[\]#]+")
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

    @classmethod
    def of(cls, chat: Chat) -> "History":
        earlier, messages = _split(chat.messages)
        oldest, superseded = _split(chat.superseded)
        history = cls.after(earlier, messages)
        if oldest and not earlier:
            # The app has summarised a result of ours, and numbers start again.
            rules = tuple(rule._replace(number=SUPERSEDED, replaces=None) for rule in oldest.identity.rules)
            history = replace(history, identity=replace(oldest.identity, rules=rules))
        superseded = [_numbered(message, SUPERSEDED) for message in superseded]
        return replace(history, superseded=superseded, project=chat.project)

    @classmethod
    def after(cls, earlier: Summary | None, messages: list[Message]) -> "History":
        known = earlier.header.following if earlier and earlier.header.total else ()
        last = _total(earlier)
        numbers = (*known, *range(last + 1, last + 1 + len(messages)))
        return cls(list(map(_numbered, messages, numbers)), earlier, earlier.identity if earlier else Identity())

    @property
    def entries(self) -> list[Message]:
        return self.earlier.entries if self.earlier else []

    @property
    def total(self) -> int:
        return max([_total(self.earlier), *(message.number for message in self.messages)])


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
