"""Put one chat together again from what each file of its chain holds of it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from compactor.chat import Chat, Message, RemovedKind
from compactor.formats.titles import stated_title
from compactor.summary.history import History
from compactor.text.sentences import CUT

# Thinking, injected text and abandoned branches are never shown.
SHOWN: tuple[RemovedKind, ...] = ("tool result", "tool input", "attachment")


@dataclass
class WholeChat:
    """One chat, with all that was said in it before each compaction."""

    # Its number in a file of many chats.
    place: int | None
    # The text of the short version, which the reader has already.
    kept: str
    # The last message that the result stands for. The original may have gone on since.
    total: int | None
    title: str | None = None
    # Those from before an app's own summary count back from it, so the last of them is -1.
    messages: list[Message] = field(default_factory=list)
    # What the filter took out, with the number of the message that it belongs to.
    filtered: list[tuple[int, RemovedKind, str]] = field(default_factory=list)

    @cached_property
    def shown_title(self) -> str | None:
        return stated_title(Chat(self.messages, title=self.title)) or None

    def texts(self) -> list[str]:
        return [*(message.with_calls() for message in self.messages), *(text for _, _, text in self.filtered)]

    def add_superseded(self, chat: Chat) -> None:
        """What the app's own summary took the place of. Numbers start again after it."""
        if not chat.superseded:
            return
        self.add(Chat(chat.superseded, removed=chat.superseded_removed))
        shift = 1 + max((message.number for message in self.messages), default=0)
        self.messages = [replace(message, number=message.number - shift) for message in self.messages]
        self.filtered = [(number - shift, kind, text) for number, kind, text in self.filtered]

    def add(self, chat: Chat) -> None:
        """The next generation, oldest first."""
        history = History.of(chat)
        # With the first original gone, a later summary of it is all there is.
        self.messages = self.messages or list(history.entries)
        # The turns that follow a summary are copies of the last ones, without their calls and perhaps shortened.
        copies = len(history.earlier.header.following) if history.earlier else 0
        known = {(message.number, message.text) for message in self.messages}
        texts = {text for _, text in known}
        has_all = not history.entries or self.messages[0] is not history.entries[0]
        self.messages += [
            message
            for index, message in enumerate(history.messages)
            if (message.number, message.text) not in known
            and not (has_all and index < copies and (message.text in texts or CUT in message.text))
        ]
        skipped = len(chat.messages) - len(history.messages)
        self.filtered += [
            (history.messages[max(0, item.position - 1 - skipped)].number, item.kind, item.text)
            for item in chat.removed
            if item.kind in SHOWN and item.text and history.messages
        ]


def text_of(chat: Chat) -> str:
    return "\n".join(message.with_calls() for message in chat.messages)
