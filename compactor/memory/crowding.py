"""What gives way when a rolling summary's identity block would outgrow its share."""

import re
from collections import Counter
from itertools import chain

from compactor.summary.parse import parse_summary
from compactor.summary.render import render_identity
from compactor.tokens import count_tokens

_REFERENCE = re.compile(r" \(#(?P<number>\d+)(?:, replaces #(?P<replaces>\d+))?\)$")


def block_lines(summary: str | None) -> list[str]:
    parsed = parse_summary(summary or "")
    return parsed.identity.split("\n") if parsed and parsed.identity else []


def make_room(summary: str, tokens: int, protected: list[str]) -> str:
    """The summary with a block of at most `tokens`: the protected lines, then the newest and oldest in turn."""
    lines = block_lines(summary)
    if count_tokens("\n".join(lines)) <= tokens:
        return summary
    numbers, latest = _revisions(lines)
    shared = {number for number, times in Counter(numbers.values()).items() if times > 1}
    first = [index for wanted in dict.fromkeys(protected) for index, line in enumerate(lines) if line == wanted]
    from_both_ends = chain.from_iterable(zip(reversed(range(len(lines))), range(len(lines)), strict=True))
    kept: dict[int, str] = {}
    for index in dict.fromkeys([*first, *from_both_ends]):
        group = {index: lines[index]}
        if index in latest:
            # A replaced rule goes. If it must stay, or another rule of its message may be the one meant,
            # its latest version stays with it.
            if index not in first and numbers[index] not in shared:
                continue
            last = latest[index]
            group[last] = _REFERENCE.sub(rf" (#\g<number>, replaces #{numbers[index]})", lines[last])
        group = {place: line for place, line in group.items() if place not in kept}
        if (cost := sum(count_tokens(line + "\n") for line in group.values())) <= tokens:
            tokens -= cost
            kept |= group
    block = render_identity([kept[index] for index in sorted(kept)])
    return summary.replace(render_identity(lines), block, 1).lstrip()


def _revisions(lines: list[str]) -> tuple[dict[int, str], dict[int, int]]:
    """By line: each rule's message number, and the line of the latest version of each rule that was replaced."""
    numbers, latest = {}, {}
    replaced_by: dict[str, int] = {}
    for index in reversed(range(len(lines))):
        if reference := _REFERENCE.search(lines[index]):
            numbers[index] = reference["number"]
            if reference["number"] in replaced_by:
                latest[index] = replaced_by[reference["number"]]
            if reference["replaces"]:
                replaced_by.setdefault(reference["replaces"], latest.get(index, index))
    return numbers, latest
