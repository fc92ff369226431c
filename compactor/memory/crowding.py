"""What gives way when a rolling summary's identity block would outgrow its share."""

from itertools import chain

from compactor.summary.parse import parse_summary
from compactor.summary.render import render_identity
from compactor.tokens import count_tokens


def opening_lines(summary: str | None) -> list[str]:
    parsed = parse_summary(summary or "")
    return parsed.identity.split("\n") if parsed and parsed.identity else []


def make_room(summary: str, tokens: int, protected: list[str]) -> str:
    """The summary with a block of at most `tokens`: the protected lines, then the newest and oldest in turn."""
    lines = opening_lines(summary)
    if count_tokens("\n".join(lines)) <= tokens:
        return summary
    from_both_ends = chain.from_iterable(zip(reversed(range(len(lines))), range(len(lines)), strict=True))
    first = [index for index, line in enumerate(lines) if line in protected]
    kept = {}
    for index in dict.fromkeys([*first, *from_both_ends]):
        if (cost := count_tokens(lines[index] + "\n")) <= tokens:
            tokens -= cost
            kept[index] = lines[index]
    block = render_identity([kept[index] for index in sorted(kept)])
    return summary.replace(render_identity(lines), block, 1).lstrip()
