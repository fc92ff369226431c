"""Split prose into sentences."""

import re

QUESTION_MARKS = ("?", "？", "؟")
COLONS = (":", "：")
# It stands where text was left out.
CUT = "…"

_END = re.compile(r"""[.!?؟।。！？](?:(?<=[。！？])[。！？」』”）]*\s*|["'”’»)\]*]{0,4}\s+)""")
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:[^\W\d_]|e\.g|i\.e|[Vv]s|etc|cf|approx|incl|Mrs?|Ms|Dr|Dra|Prof|Sr|Sra|St|Jr|Inc|Ltd|Fig|bzw|ca|ggf|Nr"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.\s*$|\.\.\s*$|^\W*\d+\.\s*$"
)
# German writes "am 3. Mai".
_ORDINAL = re.compile(r"\b(?:am|vom|zum|dem|den|der|bis|ab|im) \d\d?\. $")
_BRACKETS = (("(", ")"), ("“", "”"), ("«", "»"), ("「", "」"), ("（", "）"))
# After a quotation or a bracket, the sentence around it may go on.
_CLOSERS = frozenset("\"'”’»)")
# A quotation or bracket that stays open for longer than this was never meant to close.
LONGEST_ASIDE = 300


def split_sentences(line: str) -> list[str]:
    """Each sentence with the space after it, so that together they are the line."""
    sentences = []
    start = end = 0
    while boundary := _END.search(line, end):
        end = boundary.end()
        if end - start < LONGEST_ASIDE:
            sentence = line[start:end]
            if is_inside_aside(sentence) or (
                boundary[0][0] == "." and _ABBREVIATION.search(sentence, len(sentence) - 9)
            ):
                continue
            if boundary[0][1:2] in _CLOSERS and line[end : end + 1].islower():
                continue
            if boundary[0] == ". " and sentence[-3:-2].isdigit() and _ORDINAL.search(sentence[-12:]):
                continue
        sentences.append(line[start:end])
        start = end
    if start < len(line):
        sentences.append(line[start:])
    return sentences


def is_inside_aside(text: str) -> bool:
    """Whether the text ends inside inline code, a quotation or a bracket."""
    if ("`" in text and text.count("`") % 2) or ('"' in text and text.count('"') % 2):
        return True
    for opening, closing in _BRACKETS[:1] if text.isascii() else _BRACKETS:
        if opening in text and text.count(opening) > text.count(closing):
            return True
    return False
