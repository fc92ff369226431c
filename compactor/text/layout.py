"""Tell a message's prose from its code, logs, quotes and tables."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from compactor.text.sentences import CUT

Kind = Literal["prose", "code", "log", "quote", "table"]

_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})([^`]*)$")
_MACHINE_START = re.compile(
    r"""[ \t]*(?:
        [$❯➜%⏺⎿│┌└├✓✔✗✖×]\ | >>>\  | PS\ [A-Z]: | [\w.-]+@[\w.-]+[:\ ]\S*[$\#]\  # prompts and terminal art
      | \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d: | \[?\d\d:\d\d:\d\d | [A-Z][a-z]{2}\ +\d\d?\ \d\d:\d\d:  # timestamps
      | \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAIL|FAILED|PASS|HINT|DETAIL)\b[\]:\ ]
      | (?:error|fatal|warning|panic|remote|hint|npm\ \w+|[\w.]{0,60}(?:Error|Exception))(?:\[\w+\])?[:!]
      | (?:---\ )?(?:FAIL|PASS|ok\ \ )(?:[:\s]|$) | exit\ (?:status|code)\ \d+$ | \[[a-z][\w.-]*:[\w:.-]+\]
      | Traceback\ \( | File\ " | at\ \S+\ ?\( | at\ \S+:\d | [\w./-]{1,200}\.\w{1,5}[:\ ]\d+:\d*[:\ ]  # stack frames
      | </?[A-Za-z][\w-]*[\ />] | [{}] | "[\w-]+":\  | // | /\* | @@\  | \+\+\+\  | ---\ [a/] | diff\ --
      | (?:def|func|fn|class)\ \w+[(:] | (?:const|let|var)\ \w+\ = | [A-Za-z_][\w.]{0,60}(?:=\S|\ :?=\ )
    )""",
    re.VERBOSE,
)
_MACHINE_ENDS = ("{", "}", ");", "\\", "(", "[")
_TAG = re.compile(r"\n([a-z][\w.-]{1,30}:|[A-Z]{3,12}(?= [\w.-]{0,80}[/\d]))")
_NOT_SYMBOLS = bytes(set(range(256)) - set(b"=_{}<>|\\/;[]\t"))
_WIDE_GAP = re.compile("   +")
_INLINE_CODE = re.compile(r"`[^`]*`|\]\([^)\s]{0,400}\)|https?://\S+")


@dataclass(slots=True, eq=False)
class Block:
    kind: Kind
    fence: str = ""
    language: str = ""
    # Each with its place in the text. Blank lines are kept in code and between the paragraphs of prose.
    lines: list[tuple[int, str]] = field(default_factory=list)


def split_blocks(text: str) -> list[Block]:
    blocks: list[Block] = []
    block: Block | None = None
    is_fenced = False
    # Programs start line after line with their name.
    tags = _TAG.findall("\n" + text)
    tagged = {tag for tag, times in Counter(tags).items() if times > 2} if len(tags) > 2 else set()
    end = 0
    for line in text.split("\n"):
        start, end = end, end + len(line) + 1
        fence = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if is_fenced and block:
            if fence and fence[1].startswith(block.fence) and not fence[2].strip():
                is_fenced, block = False, None
            else:
                block.lines.append((start, line.removesuffix("\r")))
        elif fence:
            is_fenced, block = True, Block("code", fence[1][:20], fence[2].strip()[:30])
            blocks.append(block)
        elif not (stripped := line.strip()):
            if block and block.kind == "prose":
                block.lines.append((start, ""))
            elif block and block.kind == "table":
                block = None
        else:
            kind = _kind(line, stripped, block, tagged)
            if block is None or block.kind != kind:
                block = Block(kind)
                blocks.append(block)
            block.lines.append((start, line.rstrip()))
    return blocks


def _kind(line: str, stripped: str, previous: Block | None, tagged: set[str]) -> Kind:
    first = stripped[0]
    if (first == "|" and stripped.endswith("|")) or (stripped == CUT and previous and previous.kind == "table"):
        return "table"
    if first == ">" and not stripped.startswith(">>> "):
        return "quote"
    if stripped.startswith(("- ", "* ", "**", "##", CUT)) or stripped[1:3] == ". ":
        return "prose"
    if _MACHINE_START.match(line, 0, 300) or stripped.endswith(_MACHINE_ENDS):
        return "log"
    if line[0] in " \t" and previous is not None and previous.kind == "log":
        return "log"
    if tagged and (tag := _TAG.match("\n" + stripped[:120])) and tag[1] in tagged:
        return "log"
    sample = stripped[:400]
    if _has_many_symbols(sample):
        sample = _INLINE_CODE.sub("word", sample)
        pieces = sample.replace(",", "").split()
        is_wordy = sum(map(str.isalpha, pieces)) * 5 >= len(pieces) * 3 and "  " not in sample and "\t" not in sample
        if _has_many_symbols(sample) and not is_wordy and not stripped.endswith((".", "?", "。")):
            return "log"
    return "prose"


def _has_many_symbols(text: str) -> bool:
    symbols = len(text.encode("ascii", "ignore").translate(None, _NOT_SYMBOLS))
    return (symbols + len(_WIDE_GAP.findall(text))) * 12 > len(text)
