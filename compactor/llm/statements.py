"""Take an entry apart into what can be kept or dropped whole."""

import re
from collections.abc import Iterable

from compactor.text.blocks import split_blocks
from compactor.text.details import Detail, exact_details
from compactor.text.sentences import split_sentences
from compactor.text.words import HAS_UNSPACED, words

_LIST_MARKER = re.compile(r"^\W{0,6}\d{1,3}[.)] ", re.MULTILINE)


def split_statements(text: str) -> list[str]:
    """Sentences, lines of logs and tables, and whole code blocks, each with the space or line break after it."""
    statements = []
    for block in split_blocks(text):
        if block.kind == "code":
            if any(map(str.strip, block.lines)):
                statements.append("\n".join([block.fence + block.language, *block.lines, block.fence, ""]))
            continue
        for line in filter(None, block.lines):
            statements += split_sentences(line) if block.kind == "prose" else [line]
            statements[-1] += "\n"
    return statements


def is_prose(statement: str) -> bool:
    return all(block.kind == "prose" for block in split_blocks(statement))


def details_of(text: str) -> set[Detail]:
    """Its exact details, which the numbers of a list are not."""
    return set(exact_details(_LIST_MARKER.sub("", text)))


def join_kept(statements: Iterable[tuple[str, bool]]) -> str:
    """The statements that are marked as kept, still on their own lines."""
    kept: list[str] = []
    for statement, is_kept in statements:
        if is_kept:
            kept.append(statement)
        elif kept and statement.endswith("\n"):
            kept[-1] = kept[-1].rstrip() + "\n"
    return "".join(kept).strip()


def as_phrase(text: str) -> str:
    """Its words alone, in a form that is part of another's if the other says them in the same order."""
    if HAS_UNSPACED.search(text):
        return "".join(filter(str.isalnum, text.lower()))
    return f" {' '.join(words(text))} "


def word_runs(found: list[str], length: int) -> list[tuple[str, ...]]:
    return list(zip(*(found[start:] for start in range(length)), strict=False))
