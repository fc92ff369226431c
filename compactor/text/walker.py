"""The one way from text to statements. Each knows what it stands under, in any language."""

from collections.abc import Iterator
from dataclasses import dataclass

from compactor.text.layout import Block, split_blocks
from compactor.text.lines import BOLD_HEADING, Line, is_finished, is_ruler, unwrapped
from compactor.text.sentences import COLONS, CUT, QUESTION_MARKS, split_sentences
from compactor.text.statement import Statement
from compactor.text.words import words

LONGEST_STATEMENT = 700
CODE_RUN_LINES = 8
# Headings are moved down to this level, under the summary's own.
TOP_HEADING = 3
_BREAKS = ("\n", "; ", ", ", "，", " ")


def split_statements(text: str, longest: int = LONGEST_STATEMENT) -> list[Statement]:
    """Text with no natural break is cut at `longest` characters, and each part needs the one before."""
    walker = _Walker(text, longest)
    for block in split_blocks(text):
        first = len(walker.statements)
        if block.kind == "prose":
            for line in unwrapped(block.lines):
                walker.add_line(line)
        else:
            walker.add_block(block)
        walker.join_wrapped(first)
    return walker.finish()


@dataclass(slots=True)
class _Opener:
    """A statement that later lines may stand under. Headings are below zero, paragraphs at it and items above."""

    depth: float
    statement: Statement
    has_children: bool = False


class _Walker:
    def __init__(self, text: str, longest: int) -> None:
        self.text, self.longest = text, longest
        self.statements: list[Statement] = []
        self._openers: list[_Opener] = []
        self._headings: list[tuple[Statement, int]] = []
        self._paragraph = 0
        self._is_cut = self._in_item = False

    def add_line(self, line: Line) -> None:
        if self.text[line.start : line.end] == CUT:
            self._is_cut = True
            return
        depth = self._close_openers(line)
        self._paragraph += bool(line.after_blank or line.mark or line.level or self._in_item)
        self._in_item = bool(line.mark or line.level)
        first = len(self.statements)
        self._add_sentences(line, self._parent())
        if len(self.statements) == first:
            return
        opening, last = self.statements[first], self.statements[-1]
        last.ends_line = True
        last.is_lead_in = bool(line.level) or last.text.rstrip("*").endswith(COLONS)
        if line.level:
            self._headings.append((opening, line.level))
        opening.mark = " " * min(line.indent, 12) + line.mark if line.mark else ""
        self._openers.append(_Opener(depth, last))

    def add_block(self, block: Block) -> None:
        above = parent = self._parent()
        self._paragraph += 1
        self._in_item = True
        for start, text in _runs(block, self.longest):
            if text.strip() == CUT:
                self._is_cut = True
            elif block.kind == "table":
                row, _, ruler = text.partition("\n")
                # A header keeps a short ruler, by which the next round tells one table from the next.
                # Other rulers only part the rows of one table.
                short_ruler = "|" + "-|" * (ruler.count("|") - 1)
                is_header = parent is above or ruler == short_ruler
                shown = " ".join(row.split()) + f"\n{short_ruler}" * bool(is_header and ruler)
                statement = self._add(shown, start, "\n", above if is_header else parent, block)
                statement.end, statement.is_lead_in = start + len(text), is_header
                parent = statement if is_header else parent
            elif block.kind == "log" and "    " in text.lstrip():
                self._add(" ".join(text.split()), start, "\n", parent, block).end = start + len(text)
            else:
                self._add(text, start, "\n", parent, block)

    def join_wrapped(self, first: int) -> None:
        """Half of a wrapped sentence may look like a log, so an unfinished line is tied to the block under it."""
        if 0 < first < len(self.statements):
            before, after = self.statements[first - 1 : first + 1]
            between = self.text[before.end : after.start]
            if between.count("\n") == 1 and between.isspace() and not is_finished(before.text):
                after.need(before)
                if not before.block:
                    before.need(after)

    def finish(self) -> list[Statement]:
        if self.statements:
            self.statements[-1].cut_after |= self._is_cut
            self.statements[-1].is_lead_in = False
        shift = max(0, TOP_HEADING - min((level for _, level in self._headings), default=TOP_HEADING))
        for heading, level in self._headings:
            if level != BOLD_HEADING:
                heading.mark = "#" * min(6, level + shift) + " "
        return self.statements

    def _close_openers(self, line: Line) -> float:
        """Leave on the stack what the line stands under, and give the line's own depth."""
        depth: float = line.indent
        if line.level:
            depth = line.level - BOLD_HEADING - 1
        elif line.mark:
            # Bullets are often not indented under a numbered item.
            depth += 1.5 if line.mark == "- " else 1
        while self._openers and (top := self._openers[-1]).depth >= depth:
            if not line.level and top.statement.is_lead_in and not top.has_children:
                # A colon governs what follows even at its own depth.
                top.depth = depth - 0.25
                break
            self._openers.pop()
        if self._openers and not line.mark and line.after_blank:
            top = self._openers[-1]
            if top.depth == depth - 0.25 and top.has_children:
                self._openers.pop()
        return depth

    def _parent(self) -> Statement | None:
        if not self._openers:
            return None
        self._openers[-1].has_children = True
        return self._openers[-1].statement

    def _add_sentences(self, line: Line, parent: Statement | None) -> None:
        start, gap, is_item = line.start, "\n", bool(line.mark)
        text = self.text[start : line.end]
        for spaced in [text] if line.level else split_sentences(text):
            sentence = spaced.strip()
            if CUT in sentence:
                self._is_cut |= sentence == CUT or sentence.startswith(f"{CUT} ")
                sentence = "" if sentence == CUT else sentence.removeprefix(f"{CUT} ")
            if sentence:
                statement = self._add(sentence, start + spaced.find(sentence), gap, parent)
                # The rest of a list item stands under its first sentence.
                parent, is_item = statement if is_item else parent, False
                gap = "\n" if spaced.rstrip(" \t").endswith("\n") else " " * spaced[-1].isspace()
            start += len(spaced)

    def _add(self, text: str, start: int, gap: str, parent: Statement | None, block: Block | None = None) -> Statement:
        limit = self.longest * (2 if block and block.fence else 1)
        before = None
        for part in (text,) if len(text) <= limit else _chopped(text, limit):
            own = part.rstrip()
            shown = own if block or "\n" not in own else "\n".join(map(str.strip, own.split("\n")))
            statement = Statement(shown, words(own), start, start + len(own), gap, "", self._paragraph, block, parent)
            statement.needs = (before,) if before else (parent,) if parent else ()
            statement.continues, statement.cut_before = before is not None, self._is_cut
            statement.is_question = block is None and own.endswith(QUESTION_MARKS)
            statement.has_emphasis = "**" in own
            self.statements.append(statement)
            before, self._is_cut = statement, False
            start, gap = start + len(part), part[len(own) :][-1:]
        return self.statements[-1]


def _runs(block: Block, longest: int) -> Iterator[tuple[int, str]]:
    """Short code whole, longer code in runs of lines, and the rest by the line, with its wraps and continuations."""
    if block.kind == "code" and len(block.lines) <= CODE_RUN_LINES * 1.5:
        text = "\n".join(line for _, line in block.lines).strip("\n")
        if text.strip() and len(text) <= longest:
            yield block.lines[0][0], text
            return
    run: list[str] = []
    start = size = 0
    for place, line in block.lines:
        if run and (size + len(line) > longest or _ends_run(block, run, line)):
            yield start, "\n".join(run)
            run, size = [], 0
        if run or line.strip():
            start = start if run else place
            run.append(line)
            size += len(line)
    if run:
        yield start, "\n".join(run)


def _ends_run(block: Block, run: list[str], line: str) -> bool:
    if CUT in (line, run[-1]):
        return True
    if run[-1].endswith("\\") or (block.kind == "table" and len(run) == 1 and is_ruler(line)):
        return False
    if block.kind == "code":
        return len(run) >= CODE_RUN_LINES or (not line.strip() and len(run) >= 3)
    return block.kind != "quote" or is_finished(run[-1])


def _chopped(text: str, limit: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + limit
        if end < len(text):
            breaks = ((text.rfind(mark, start + limit // 2, end), mark) for mark in _BREAKS)
            end = next((place + len(mark) for place, mark in breaks if place >= 0), end)
        if not text[start:end].isspace():
            yield text[start:end]
        start = end
