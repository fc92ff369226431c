"""Split a message into statements, each linked to what it needs from the same message."""

import re
from collections.abc import Iterator

from compactor.chat import Message
from compactor.offline.statement import Statement
from compactor.offline.trimming import Trimmer
from compactor.summary.markup import CUT
from compactor.text.blocks import Block, split_blocks
from compactor.text.sentences import QUESTION_MARKS, split_sentences
from compactor.text.words import words

LONGEST_STATEMENT = 700
CODE_RUN_LINES = 8
# A heading is there for the lines under it.
HEADING_WEIGHT = 0.5

_MARKER = re.compile(r"([ \t]*)(?:(#{1,6}) +|([-*+•]) +|(\d{1,3}[.)]) +)?")
_RULER = re.compile(r"[-=*_|: \t]{3,}$")
_BOLD = re.compile(r"\*\*(?<![\w/*]\*\*)(?=[^\s*/])([^*\n]{1,200})(?<=[^\s/])\*\*")
_LINK_TO_ITSELF = re.compile(r"\[`?([^\]`\n]{3,200})`?\]\((\S{0,200}?\1[^\s)]{0,20})\)")
_COLONS = (":", "：")


class Splitter:
    def __init__(
        self, trimmer: Trimmer, place: int, message: Message, rules: list[str], longest: int | None, *, is_answer: bool
    ) -> None:
        """Rules are never trimmed or divided. Text with no natural break is cut at `longest` characters."""
        self.trimmer, self.place, self.message, self.rules = trimmer, place, message, rules
        self.longest = min(longest or LONGEST_STATEMENT, LONGEST_STATEMENT)
        self.is_answer = is_answer
        self.statements: list[Statement] = []
        # The start of the latest sentence, for a pronoun to refer to.
        self.antecedent: Statement | None = None
        # The headings, lead-ins and list items that the current line stands under, with their depth.
        self.parents: list[tuple[int, Statement]] = []
        # A statement that ends in a colon says nothing without the next one.
        self.lead_in: Statement | None = None

    def split(self) -> list[Statement]:
        for block in split_blocks(self.message.text):
            if block.kind == "prose":
                for line in filter(None, block.lines):
                    self._line(line)
            elif block.kind == "code":
                self._code(block)
            else:
                self._rows(block)
        return self.statements

    def _add(self, text: str, gap: str, found: list[str], block: Block | None, needs: Statement | None) -> Statement:
        statement = Statement(self.place, text, gap, found, block, (needs,) if needs else ())
        self.statements.append(statement)
        if self.lead_in:
            self.lead_in.needs += (statement,)
            self.lead_in = None
        return statement

    def _line(self, line: str) -> None:
        marker = _MARKER.match(line)
        assert marker
        indent, hashes, bullet, number = marker.groups()
        text = line[marker.end() :]
        if not text or (text[0] in "-=*_" and _RULER.match(text)):
            return
        is_heading = bool(hashes) or (text.startswith("**") and text.endswith(("**", "**:")) and text.count("**") == 2)
        if not self.message.condensed and not self.rules:
            text = _BOLD.sub(_first_group, text) if "**" in text else text
            text = _LINK_TO_ITSELF.sub(r"`\2`", text) if "](" in text else text
        prefix = "- " if bullet else f"{number} " if number else ""
        depth = len(indent) + 1 if prefix else -1 if is_heading else 0
        parents = self.parents
        while parents and parents[-1][0] >= depth:
            parents.pop()
        if is_heading and text[-1].isalnum():
            text += ":"
        self._sentences(text, prefix, parents[-1][1] if parents and prefix else None)
        if self.statements and (is_heading or text.endswith(_COLONS)):
            last = self.lead_in = self.statements[-1]
            last.weight = HEADING_WEIGHT if is_heading else 1.0
            parents.append((depth, last))

    def _sentences(self, text: str, prefix: str, parent: Statement | None) -> None:
        gap = "\n"
        for number, piece in enumerate(text.split(f" {CUT} ") if self.message.condensed else [text]):
            gap = f" {CUT} " if number else gap
            for spaced in split_sentences(piece):
                if (sentence := spaced.strip()) and (first := self._sentence(sentence, gap, prefix, parent)):
                    # The rest of a list item goes with its opening.
                    parent = first if prefix else parent
                    gap, prefix = " " if spaced[-1] in " \t" else "", ""

    def _sentence(self, sentence: str, gap: str, prefix: str, parent: Statement | None) -> Statement | None:
        """Adds its clauses, and gives the first, if any is left."""
        trimmer, statements = self.trimmer, self.statements
        found = words(sentence)
        clauses = [(sentence, True)]
        is_rule = bool(self.rules) and any(sentence in rule for rule in self.rules)
        if not is_rule and not self.message.condensed:
            trimmed = trimmer.trim(sentence, found, is_answer=self.is_answer and not statements)
            if not trimmed:
                return None
            if len(trimmed) < len(sentence):
                sentence, found = trimmed, words(trimmed)
            clauses = trimmer.clauses(sentence, found)
        if len(sentence) > self.longest and not is_rule:
            clauses = [(piece, True) for clause, _ in clauses for piece in _chopped(clause, self.longest)]
        has_cue = trimmer.may_open_with_cue(found)
        leans_back = self.antecedent is not None and trimmer.leans_back(sentence, found)
        is_contrast = has_cue and gap != "\n" and trimmer.lexicon.contrast.match(sentence) is not None
        start = len(statements)
        needs = self.antecedent if leans_back else parent
        if has_cue and start and len(found) <= 2 and trimmer.reply.match(sentence):
            needs = statements[-1]
        head = None
        for clause, is_free in clauses:
            text = clause.rstrip()
            own_words = found if len(clauses) == 1 else words(text)
            statement = self._add(prefix + text, gap, own_words, None, needs if is_free else head)
            statement.continues = head is not None
            statement.is_question = text.endswith(QUESTION_MARKS)
            head = statement if is_free else head
            gap, prefix, needs = clause[len(text) :], "", None
        if is_contrast and start:
            statements[start - 1].needs += (statements[start],)
        if len(clauses) > 1 and len(sentence) <= self.longest:
            self._keep_negations(statements[start:])
        if not leans_back and not trimmer.lexicon.empty.issuperset(found):
            self.antecedent = head
        return statements[start]

    def _keep_negations(self, clauses: list[Statement]) -> None:
        """No part of a sentence is kept without the parts that say no."""
        negations = self.trimmer.lexicon.negations
        negated = tuple(clause for clause in clauses if negations.found_in(clause.text, clause.words))
        for clause in clauses:
            clause.needs += negated

    def _code(self, block: Block) -> None:
        for run in _runs(block.lines, self.longest):
            self._pieces(run, self.longest * 2, block, None)

    def _rows(self, block: Block) -> None:
        header = None
        for line in block.lines:
            if block.kind != "table":
                self._pieces(" ".join(line.split()) if "    " in line.lstrip() else line, self.longest, block, None)
                self.lead_in = self.statements[-1] if line.endswith("\\") else None
            elif not _RULER.match(line):
                self._pieces(" ".join(_BOLD.sub(_first_group, line).split()), self.longest, block, header)
                header = header or self.statements[-1]

    def _pieces(self, text: str, limit: int, block: Block, needs: Statement | None) -> None:
        for number, piece in enumerate(_chopped(text, limit)):
            self._add(piece, "" if number else "\n", words(piece), block, needs).continues = number > 0


def _first_group(match: re.Match[str]) -> str:
    return match[1]


def _runs(lines: list[str], longest: int) -> Iterator[str]:
    """A short block whole; a long one in runs of whole lines that end at blank lines where they can."""
    if len(lines) <= CODE_RUN_LINES * 1.5 and sum(map(len, lines)) <= longest:
        if (text := "\n".join(lines).strip("\n")).strip():
            yield text
        return
    run: list[str] = []
    size = 0
    for line in lines:
        is_blank = not line.strip()
        if run and (len(run) >= CODE_RUN_LINES or size + len(line) > longest or (is_blank and len(run) >= 3)):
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
    if text[start:].strip():
        yield text[start:]
