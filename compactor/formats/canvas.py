"""A canvas or an artifact is written through a call, but is the answer itself and exists nowhere else."""

from compactor.filtering import ChatBuilder
from compactor.formats.fields import as_text


def read_canvas(chat: ChatBuilder, title: object, content: object, language: str | None) -> None:
    """A whole text. With a `language`, also an empty one, it is code."""
    if text := as_text(content).strip("\n"):
        chat.say("assistant", f"[document: {title}]" if as_text(title) else "[document]")
        chat.say("assistant", text if language is None else _fenced(text, language))


def read_change(chat: ChatBuilder, old: object, new: object) -> None:
    """Without its changes, the first draft would pass for the last."""
    chat.say("assistant", f"[document changed]\n{_fenced(_marked('-', old) + _marked('+', new), 'diff')}")


def _marked(sign: str, text: object) -> str:
    return "".join(f"{sign} {line}\n" for line in as_text(text).splitlines())


def _fenced(text: str, language: str) -> str:
    fence = "````" if "```" in text else "```"
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
