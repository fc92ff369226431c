"""The title under which an app lists a result. Without one, it would show the summary's opening marks."""

from collections.abc import Iterator

from compactor.chat import Chat, Message
from compactor.formats.fields import whole_characters
from compactor.secrets import Secrets
from compactor.summary.identity import take_blocks
from compactor.summary.markup import IDENTITY_OPEN, TITLE
from compactor.summary.parse import parse_summary
from compactor.text.sentences import CUT

LONGEST_OWN, LONGEST_REQUEST = 200, 60
UNTITLED = "Compacted chat"
# A title that an app cut from the start of a result, and commands to the app or the shell.
_NO_TITLES = (IDENTITY_OPEN.partition(" - ")[0], TITLE)
_COMMANDS = ("/", "! ")


def title_of(chat: Chat) -> str:
    """The chat's own title, or else its first request in short."""
    if title := stated_title(chat):
        return title
    requests = _requests([*chat.superseded, *chat.messages])
    first = next(requests, UNTITLED)
    worded = (request for request in requests if not request.startswith(_COMMANDS))
    return _shown(next(worded, first) if first.startswith(_COMMANDS) else first, chat, LONGEST_REQUEST) or UNTITLED


def stated_title(chat: Chat) -> str:
    """The chat's own title on one line, or nothing."""
    return _shown(chat.title, chat, LONGEST_OWN) if chat.title and not chat.title.startswith(_NO_TITLES) else ""


def _shown(text: str, chat: Chat, longest: int) -> str:
    # Masked before it is cut, since half a secret is not recognised.
    masked, _ = Secrets(message.text for message in (*chat.superseded, *chat.messages)).mask(text)
    return _shortened(whole_characters(masked), longest)


def _requests(messages: list[Message]) -> Iterator[str]:
    for message in messages:
        if summary := parse_summary(message.text):
            yield from _requests(summary.entries)
        elif message.role == "user":
            yield from filter(None, (rest.text.strip() for rest in take_blocks([message])[0]))


def _shortened(text: str, longest: int) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split()[:longest])))
    if len(line) <= longest:
        return line
    space = line.rfind(" ", longest // 2, longest)
    return line[: space if space > 0 else longest - 1] + CUT
