"""Split a message into statements, each linked to what it needs from the same message."""

import re
from collections.abc import Iterator

from compactor.chat import Message
from compactor.offline.statement import Statement
from compactor.offline.trimming import Trimmer
from compactor.summary.markup import CUT
from compactor.text.blocks import Block, split_blocks
from compactor.text.sentences import split_sentences
from compactor.text.words import words

LONGEST_STATEMENT = 700
LONGEST_LOG_LINE = 300
CODE_RUN_LINES = 8

_MARKER = re.compile(r"(?P<indent>[ \t]*)(?:(?P<heading>#{1,6}) +|(?P<bullet>[-*+•]) +|(?P<number>\d{1,3}[.)]) +)?")
_RULER = re.compile(r"[-=*_|: \t]{3,}$")
_BOLD = re.compile(r"(?<![\w/*])\*\*(?=[^\s*/])([^*\n]{1,200}?)(?<=[^\s/])\*\*")


class Splitter:
    def __init__(
        self, trimmer: Trimmer, place: int, message: Message, kept_whole: list[str], *, is_answer: bool
    ) -> None:
        """`kept_whole` holds the message's rules, which are never trimmed or divided."""
        self.trimmer, self.place, self.message, self.kept_whole = trimmer, place, message, kept_whole
        self.is_answer = is_answer
        self.statements: list[Statement] = []
        # The start of the latest sentence, for a pronoun to refer to.
        self.antecedent: Statement | None = None
        # The headings and list items that the current line stands under, with their depth.
        self.parents: list[tuple[int, Statement]] = []

    def split(self) -> list[Statement]:
        for block in split_blocks(self.message.text):
            if block.kind == "prose":
                for line in block.lines:
                    if line:
                        self._line(line)
            elif block.kind == "code":
                self._code(block)
            else:
                self._rows(block)
        return self.statements

    def _add(
        self, text: str, gap: str, needs: Statement | None, block: Block | None = None, found: list[str] | None = None
    ) -> Statement:
        statement = Statement(self.place, text, gap, found or words(text), 1.0, block, (needs,) if needs else ())
        self.statements.append(statement)
        return statement

    def _line(self, line: str) -> None:
        marker = _MARKER.match(line)
        assert marker
        text = line[marker.end() :]
        if not text or (text[0] in "-=*_" and _RULER.match(text)):
            return
        is_free_to_edit = not self.message.condensed and not self.kept_whole
        is_heading = bool(marker["heading"]) or (
            text.startswith("**") and text.endswith(("**", "**:")) and text.count("**") == 2
        )
        if "**" in text and is_free_to_edit:
            text = _BOLD.sub(r"\1", text)
        prefix = "- " if marker["bullet"] else f"{marker['number']} " if marker["number"] else ""
        depth = len(marker["indent"]) + 1 if prefix else -1 if is_heading else 0
        while self.parents and self.parents[-1][0] >= depth:
            self.parents.pop()
        parent = self.parents[-1][1] if self.parents and prefix else None
        if is_heading and text[-1].isalnum():
            text += ":"
        first = len(self.statements)
        self._sentences(text, prefix, parent)
        if len(self.statements) > first and (is_heading or text.endswith((":", "："))):
            self.parents.append((depth, self.statements[-1]))

    def _sentences(self, text: str, prefix: str, parent: Statement | None) -> None:
        gap = "\n"
        pieces = text.split(f" {CUT} ") if self.message.condensed else [text]
        for number, piece in enumerate(pieces):
            gap = f" {CUT} " if number else gap
            for spaced in split_sentences(piece):
                if sentence := spaced.strip():
                    parent = self._sentence(sentence, gap, prefix, parent)
                    gap, prefix = " " if spaced[-1] in " \t" else "", ""

    def _sentence(self, sentence: str, gap: str, prefix: str, parent: Statement | None) -> Statement | None:
        """Adds its clauses, and gives what the rest of the line depends on."""
        found = words(sentence)
        clauses = [(sentence, True)]
        if not self.message.condensed and not any(rule in sentence or sentence in rule for rule in self.kept_whole):
            trimmed = self.trimmer.trim(sentence, found, is_answer=self.is_answer and not self.statements)
            if len(trimmed) < len(sentence):
                sentence, found = trimmed, words(trimmed)
            clauses = self.trimmer.clauses(sentence, found)
        if len(sentence) > LONGEST_STATEMENT:
            clauses = [(piece, is_free) for clause, is_free in clauses for piece in _chopped(clause, LONGEST_STATEMENT)]
        previous = self.statements[-1] if self.statements else None
        leans_on = self.antecedent if self.antecedent and self.trimmer.pronoun.match(sentence) else parent
        head = None
        for clause, is_free in clauses:
            text = clause.rstrip()
            needs = leans_on if head is None else None if is_free else head
            statement = self._add(prefix + text, gap, needs, found=found if len(clauses) == 1 else None)
            statement.continues = head is not None
            if head is None and previous and gap != "\n" and self.trimmer.contrast.match(sentence):
                previous.needs += (statement,)
            if head is None or is_free:
                head = statement
            if prefix:
                parent = statement
            gap, prefix = clause[len(text) :], ""
        if leans_on is not self.antecedent or self.antecedent is None:
            self.antecedent = head
        return parent

    def _code(self, block: Block) -> None:
        for run in _runs(block.lines):
            for number, piece in enumerate(_chopped(run, LONGEST_STATEMENT * 2)):
                self._add(piece, "" if number else "\n", None, block).continues = number > 0

    def _rows(self, block: Block) -> None:
        header = None
        for line in block.lines:
            if block.kind == "table" and _RULER.match(line):
                continue
            text = " ".join(line.split()) if block.kind == "table" or "    " in line.lstrip() else line
            for number, piece in enumerate(
                _chopped(text, LONGEST_STATEMENT if block.kind != "log" else LONGEST_LOG_LINE)
            ):
                statement = self._add(piece, "" if number else "\n", header, block)
                statement.continues = number > 0
                if block.kind == "table":
                    header = header or statement


def _runs(lines: list[str]) -> Iterator[str]:
    """A short block whole; a long one in runs of whole lines that end at blank lines where they can."""
    if len(lines) <= CODE_RUN_LINES * 1.5 and sum(map(len, lines)) <= LONGEST_STATEMENT:
        if text := "\n".join(lines).strip("\n"):
            yield text
        return
    run: list[str] = []
    size = 0
    for line in lines:
        is_blank = not line.strip()
        if run and (len(run) >= CODE_RUN_LINES or size + len(line) > LONGEST_STATEMENT or (is_blank and len(run) >= 3)):
            yield "\n".join(run)
            run, size = [], 0
        if run or not is_blank:
            run.append(line)
            size += len(line)
    if run:
        yield "\n".join(run)


def _chopped(text: str, limit: int) -> Iterator[str]:
    """Text with no natural break, in pieces that end at a space where there is one."""
    start = 0
    while len(text) - start > limit:
        end = text.rfind(" ", start + limit // 2, start + limit) + 1 or start + limit
        if not text[start:end].isspace():
            yield text[start:end]
        start = end
    yield text[start:]
