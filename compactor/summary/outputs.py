"""Quote the few lines of a tool's output that the next step needs. The output is untrusted throughout."""

import re
from collections.abc import Container, Iterator

from compactor.room import take_what_fits
from compactor.secrets import Secrets
from compactor.summary.markup import escape
from compactor.text.details import exact_details
from compactor.text.error_lines import error_lines
from compactor.text.sentences import CUT
from compactor.tokens import count_tokens

FENCE_OPEN, FENCE_CLOSE = "```text", "```"
# What `fenced` writes, as part of a pattern.
FENCED = rf"{FENCE_OPEN}\n(?P<quoted>(?:(?!{FENCE_CLOSE})[^\n]*\n)*){FENCE_CLOSE}"
# In characters: how much of each end of an output is read, and how much of a line is quoted.
EDGE, LONGEST_LINE = 20_000, 240
CHARACTERS_PER_TOKEN = 8
FIRST_ERRORS, CLOSING_LINES = 6, 3

_ESCAPE_CODE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# The apps' own lines around an output.
_WRAPPER = re.compile(
    r"\A(?:(?:Chunk ID|Wall time|Original token count|Total output lines|Command): .*\n|Exit code: \d+\n"
    r"|Process (?:exited|running) with .*\n)+Output:(?:\n|\Z)"
)
_REMINDER = re.compile(r"<system-reminder>(?:.*?</system-reminder>|.*)", re.DOTALL)
# A tag that opens a line, a chat template's token, and a speaker's label in a Markdown chat.
_MARK = re.compile(r"^([ \t]*)(?=</?[\w:-]+[ >]|\*\*\w+:\*\*|(?:System|Human): )|(<)(?=\|)", re.MULTILINE)
_TROUBLE = re.compile(
    r"\b(?:error|fail(?:ed|ure|s)?|fatal|panic|cannot|denied|expected|no such|not found|undefined|invalid)\b"
    r"|Error\b|[✗✖×]",
    re.IGNORECASE,
)
_LOCATED = re.compile(r"\w\.[a-z]{1,4}(?::\d+(?::\d+)?|\(\d+,\d+\)): \S")
_NO_TROUBLE = re.compile(r"\b0 (?:fail|error)|^\W*(?:ok|pass|=== RUN|✓)", re.IGNORECASE)
_RECORD_ID = re.compile(r'(?:"\w{1,40}": ?)?"(?=[\w-]*\d|[A-Z]{5})([A-Za-z\d][\w-]{3,80})"(?!:)|"\w*[iI]d": ?(\d+)')
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_FILE_PATH = re.compile(r"(?!.*(?:\\n|\.(?:com|org|net|io)$))(?:\w:)?[\w./\\~-]+\.[a-z]\w{0,5}")
_HASH = re.compile(r"[0-9a-f]{7,40}")


def fenced(quoted: str) -> str:
    """Nothing in it can close the fence, or pass for a speaker or for the summary's own marks."""
    safe = _MARK.sub(r"\1\2\\", escape(f"\n{quoted}")[1:].replace("```", "` ` `").replace("~~~", "~ ~ ~"))
    return f"{FENCE_OPEN}\n{safe}\n{FENCE_CLOSE}"


def cleaned(output: str, secrets: Secrets) -> str:
    """Masked before it is cut, since half a secret is not recognised."""
    text = secrets.mask(_ESCAPE_CODE.sub("", output.replace("\r\n", "\n").replace("\r", "\n")))[0]
    if len(text) > 2 * EDGE:
        text = f"{text[:EDGE]}{CUT}\n{CUT}{text[-EDGE:]}"
    return "\n".join(filter(None, map(str.rstrip, _WRAPPER.sub("", _REMINDER.sub("", text)).split("\n"))))


def fits(text: str, tokens: int) -> bool:
    return len(text) <= tokens * CHARACTERS_PER_TOKEN and count_tokens(text) <= tokens


def excerpt(text: str, tokens: int, *, has_failed: bool) -> str:
    """The whole if it fits. Otherwise errors with the line after each, then the end, then the start."""
    if fits(text, tokens):
        return text
    lines = text.split("\n")
    longest = max(LONGEST_LINE, 2 * tokens // len(lines))
    lines = [line if len(line) <= longest else f"{line[:longest]}{CUT}" for line in lines]
    named = set(error_lines("\n".join(lines)))
    errors = [at for at, line in enumerate(lines) if line.strip() in named or (has_failed and _LOCATED.search(line))]
    if has_failed:
        errors += [at for at, line in enumerate(lines) if _TROUBLE.search(line) and not _NO_TROUBLE.search(line)]
    first = [*errors[:2], *errors[-1:], *errors[2:FIRST_ERRORS]]
    ranked = [*first[:3], *(at + 1 for at in first[:1]), *first[3:], *(at + 1 for at in first)]
    ranked += [*range(len(lines))[-CLOSING_LINES:], *(errors[:tokens] or range(len(lines))[:tokens])]
    distinct = {lines[at]: at for at in reversed(ranked) if at < len(lines)}
    wanted = (at for at in dict.fromkeys(ranked) if at < len(lines) and distinct[lines[at]] == at)
    kept = sorted(take_what_fits(wanted, lambda at: count_tokens(lines[at]) + 2, tokens - 2))
    return "\n".join(_with_gaps(lines, kept)) if kept else ""


def _with_gaps(lines: list[str], kept: list[int]) -> Iterator[str]:
    for before, at in zip([-1, *kept], [*kept, len(lines)], strict=True):
        if at > before + 1:
            yield CUT
        yield from lines[at : at + 1]


def names_in(text: str) -> list[str]:
    """The paths and commit hashes in a command or its output."""
    details = exact_details(text)
    paths = (d.text for d in details if d.kind == "path" and _FILE_PATH.fullmatch(d.text))
    return [*paths, *(d.text for d in details if d.kind == "identifier" and _HASH.fullmatch(d.text))]


def unknown_names(text: str, known: Container[str], tokens: int, *, is_record: bool) -> str:
    """The ids of a record, each with its key, or else the paths in the text, as far as they are new and fit."""
    found = {m[1] or m[2]: m[0] for m in _RECORD_ID.finditer(text) if not _DATE.match(m[1] or "")} if is_record else {}
    if not found:
        ids = [detail.text for detail in exact_details(text) if detail.kind == "identifier"] if is_record else []
        found = {name: name for name in (*names_in(text), *ids)}
    new = [shown for name, shown in found.items() if name not in known][:tokens]
    kept = take_what_fits(new, lambda shown: count_tokens(shown) + 2, tokens - 2)
    return f" {CUT} ".join(["", *kept, ""]).strip() if kept else ""
