"""Quote the few lines of a tool's output that the next step needs. The output is untrusted throughout."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from itertools import accumulate, pairwise

from compactor.patterns import lazy_pattern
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

_ESCAPE_CODE = lazy_pattern(
    r"\x1b\[[\d;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
)
# The apps' own lines around an output.
_WRAPPER = lazy_pattern(
    r"\A(?:(?:Chunk ID|Wall time|Original token count|Total output lines|Command): .*\n|Exit code: \d+\n"
    r"|Process (?:exited|running) with .*\n)+Output:(?:\nTotal output lines: \d+)?(?:\n|\Z)"
)
_REMINDER = lazy_pattern(r"<system-reminder>(?:.*?</system-reminder>|.*)", re.DOTALL)
# A tag that opens a line, a chat template's token, and a speaker's label in a Markdown chat.
_MARK = lazy_pattern(r"^([ \t]*)(?=</?[\w:-]+[ >]|\*\*\w+:\*\*|(?:System|Human): )|(<)(?=\|)", re.MULTILINE)
_TROUBLE = lazy_pattern(
    r"\b(?:error|fail(?:ed|ure|s)?|fatal|panic|cannot|denied|expected|no such|not found|undefined|invalid)\b"
    r"|Error\b|[✗✖×]",
    re.IGNORECASE,
)
_LOCATED = lazy_pattern(r"\w\.[a-z]{1,4}(?::\d+(?::\d+)?|\(\d+,\d+\)): \S")
_NO_TROUBLE = lazy_pattern(r"\b0 (?:fail|error)|^\W*(?:ok|pass|=== RUN|✓)", re.IGNORECASE)
_JSON_TOKEN = lazy_pattern(r"""("(?:[^"\\\n]|\\.)*+"|\d[\d.]*)(:?)""")
_ID = lazy_pattern(r'"(?!\d{4}-\d\d-\d\d)(?=[\w-]*\d|[A-Z]{5})[A-Za-z\d][\w-]{2,80}"')
_LONG_NUMBER = lazy_pattern(r"\d{4,}")
_FILE_PATH = lazy_pattern(r"(?!.*(?:\\n|\.(?:com|org|net|io)$))(?:\w:)?[\w./\\~-]+\.[a-z]\w{0,5}")
_HASH = lazy_pattern(r"[0-9a-f]{7,40}")


def fenced(quoted: str) -> str:
    """Nothing in it can close the fence, or pass for a speaker or for the summary's own marks."""
    safe = _MARK.sub(r"\1\2\\", escape(f"\n{quoted}")[1:].replace("```", "` ` `").replace("~~~", "~ ~ ~"))
    return f"{FENCE_OPEN}\n{safe}\n{FENCE_CLOSE}"


def cleaned(output: str, secrets: Secrets) -> str:
    """Masked before it is cut, since half a secret is not recognised. A first cut leaves a wide margin for that."""
    if len(output) > 4 * EDGE:
        output = f"{output[: 2 * EDGE]}\n{output[-2 * EDGE :]}"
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
    errors = errors_among(lines, has_failed=has_failed)
    first = [*errors[:2], *errors[-1:], *errors[2:FIRST_ERRORS]]
    ranked = [*first[:3], *(at + 1 for at in first[:1]), *first[3:], *(at + 1 for at in first)]
    ranked += [*range(len(lines))[-CLOSING_LINES:], *(errors[:tokens] or range(len(lines))[:tokens])]
    distinct = {lines[at]: at for at in reversed(ranked) if at < len(lines)}
    wanted = (at for at in dict.fromkeys(ranked) if at < len(lines) and distinct[lines[at]] == at)
    kept = sorted(take_what_fits(wanted, lambda at: count_tokens(lines[at]) + 2, tokens - 2))
    return "\n".join(_with_gaps(lines, kept)) if kept else ""


def errors_among(lines: list[str], *, has_failed: bool) -> list[int]:
    """The places of the lines that say what went wrong, the plainest first. After a failure, a hint is enough."""
    named = set(error_lines("\n".join(lines)))
    errors = [at for at, line in enumerate(lines) if line.strip() in named or (has_failed and _LOCATED.search(line))]
    if has_failed:
        errors += [at for at, line in enumerate(lines) if _TROUBLE.search(line) and not _NO_TROUBLE.search(line)]
    return list(dict.fromkeys(errors))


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
    found = _ids_in(text) if is_record else {}
    found = found or dict.fromkeys(names_in(text), "")
    new = [(key, name) for name, key in found.items() if name.strip('"') not in known][:tokens]
    # A key holds until the next one, so the list is cut at one place.
    shown = [name if key == before else key + name for (before, _), (key, name) in pairwise([("", ""), *new])]
    kept = shown[: bisect_right(list(accumulate(count_tokens(name) + 1 for name in shown)), tokens - 2)]
    return f" {CUT} ".join(["", *kept, ""]).strip() if kept else ""


def _ids_in(record: str) -> dict[str, str]:
    """Each id with the key that it stands under, where the record is JSON."""
    found: dict[str, str] = {}
    key = ""
    for name, is_key in _JSON_TOKEN.findall(record):
        if is_key and not any(map(str.isdigit, name)):
            key = f"{name}: "
        elif _ID.fullmatch(name) or (name.isdigit() and key.lower().endswith(('id": ', 'ids": ', 'number": '))):
            found.setdefault(name, key)
    plain = () if found else exact_details(record)
    return found or {d.text: "" for d in plain if d.kind in ("identifier", "path") or _LONG_NUMBER.fullmatch(d.text)}
