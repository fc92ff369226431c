"""Could a fresh assistant carry on from the result? Scored on real sessions; docs/benchmarks.md explains each figure.

Nothing here comes from `compactor`, so a change there cannot move the yardstick.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import Any

from data import COMMAND, HANDOFF, compact_all, handoff_chat, read_rows

Case = dict[str, Any]
# A figure's name, and whether one of its checks holds.
Check = tuple[str, bool]

HELD_FROM = 0.6
_IGNORED = re.compile(
    r"an?|the|and|or|of|to|in|on|at|by|for|with|from|as|is|are|was|were|be|been|its?|this|that|my|your|his|her|their"
    r"|our|s|i|m|ve|ll|now|just|also|so|really|very"
)
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")


def content_words(text: str) -> list[str]:
    unlinked = re.sub(r"\]\([^)\s]+\)", "]", text)
    return [word for word in _WORD.findall(unlinked.lower()) if not _IGNORED.fullmatch(word)]


class Haystack:
    """`quotation in haystack` if most of the quotation's neighbouring content words are neighbours here too."""

    def __init__(self, text: str) -> None:
        found = content_words(text)
        self._parts = {*found, *pairwise(found)}

    def __contains__(self, quotation: str) -> bool:
        found = content_words(quotation)
        parts = set(pairwise(found) if len(found) > 1 else found)
        return len(parts & self._parts) >= HELD_FROM * len(parts)


def shares(checks: list[Check]) -> dict[str, float]:
    by_name = defaultdict(list)
    for name, holds in checks:
        by_name[name].append(holds)
    return {name: fmean(found) for name, found in by_name.items()}


def cases() -> list[Case]:
    return read_rows(HANDOFF / "cases.jsonl.gz")


def whole_chat_checks(chosen: list[Case], flags: Sequence[str] = (), command: Sequence[str] = COMMAND) -> list[Check]:
    results = compact_all([(case["file"], handoff_chat(case["file"])) for case in chosen], flags, command)
    return [check for case, result in zip(chosen, results, strict=True) for check in checks_of(case, result.text)]


def checks_of(case: Case, text: str) -> Iterator[Check]:
    result = Haystack(text)
    # In a writing chat, any version of a draft would pass for the evidence.
    for probe in () if case["kind"] == "writing" else case["probes"]:
        is_kept = any(all(quotation in result for quotation in evidence) for evidence in probe["evidence"])
        yield "evidence kept", is_kept
        if probe["kind"] in ("answer", "finding"):
            yield f"{probe['kind']}s kept", is_kept
        yield "misled", not is_kept and any(quotation in result for quotation in probe["overturned"])
    block = "".join(re.findall(r"(?s)\[IDENTITY BLOCK[^\n]*\n(.*?)\[/IDENTITY BLOCK\]", text))
    pinned, labelled = Haystack(block), Haystack("\n".join(case["rules"]))
    for rule in case["rules"]:
        yield "rules pinned", rule in pinned
        yield "rules anywhere", rule in result
    # What came before an app's own summary is not labelled.
    for line in () if case["after_summary"] else f"\n{block}".split("\n- ")[1:]:
        quotation = re.sub(r"\(#\d[^)]*\)", "", line)
        own = Haystack(quotation)
        yield "pinned precision", quotation in labelled or any(rule in own for rule in case["rules"])


def score_cuts() -> dict[str, float]:
    cuts = read_rows(HANDOFF / "cuts.jsonl.gz")
    results = compact_all([(cut["id"], handoff_chat(cut["id"], cut["keep"])) for cut in cuts], ())
    checks = [check for cut, result in zip(cuts, results, strict=True) for check in _cut_checks(cut, result.text)]
    sizes = [result.report["tokens"].get("handover", 0) for result in results]
    return shares(checks) | {"median hand-over tokens": median(sizes)}


def _cut_checks(cut: Case, text: str) -> Iterator[Check]:
    yield from (("changes named", change in text) for change in cut["done"])
    yield from (("next step's needs", need in text) for need in cut["needs"])
    if cut["error"]:
        result = Haystack(text)
        yield "last error", any(line in result for line in cut["error"])
    if cut["done"]:
        flat, request = " ".join(text.split()), " ".join(cut["request"].split())
        start = flat.rfind(request[:60])
        yield "work after its request", flat.rfind(cut["done"][-1]) >= (0 if start < 0 else start + len(request))
