"""Which lines of a Claude Code log make up the session that the app would resume."""

from typing import Any

from compactor.formats.blocks import blocks_of, text_of
from compactor.formats.fields import as_dict, as_text, dig, keyword
from compactor.formats.tree import ancestry

Line = dict[str, Any]

LEAD = "team-lead"


def is_spoken(line: Line) -> bool:
    return keyword(line.get("type")) in ("user", "assistant") or is_queued_prompt(line)


def is_queued_prompt(line: Line) -> bool:
    """Typed while the agent was working."""
    queued = as_dict(line.get("attachment"))
    return queued.get("type") == "queued_command" and queued.get("commandMode") in ("prompt", None)


def origin_of(line: Line) -> str:
    """Who or what sent a line in the user's role. Older releases do not say, but for a channel's tag."""
    if stated := as_text(dig(line, "origin", "kind") or dig(line, "attachment", "origin", "kind")):
        return stated
    text = text_of(dig(line, "message", "content") or dig(line, "attachment", "prompt"))
    return "channel" if text.startswith('<channel source="') else ""


def branch_of(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The spoken lines that the app's own summaries replaced, and those that it would resume."""
    by_id = {as_text(line.get("uuid")) or f"line {number}": line for number, line in enumerate(lines)}
    spoken = [key for key, line in by_id.items() if is_spoken(line)]
    main = [key for key in spoken if not _is_side(by_id[key])] or spoken
    if not any(as_text(by_id[key].get("parentUuid")) in by_id for key in main):
        # Lines that are not linked at all come from another tool, and follow each other.
        return [], [line for line in lines if is_spoken(line) and not _is_side(line)] or [by_id[key] for key in main]
    position = {key: index for index, key in enumerate(by_id)}
    parents = _parents(by_id, set(main))
    bridges = _across_summaries(by_id, parents, set(main), position)
    unbroken = parents | bridges
    moved = _relink_preserved(by_id, parents)
    leaf = next((key for key in reversed(main) if _can_be_last(by_id[key])), main[-1])
    active = _with_side_lines(set(ancestry(leaf, parents)), by_id, parents)
    whole = _with_side_lines(set(ancestry(leaf, unbroken)), by_id, unbroken) if bridges else active
    order = sorted(
        active.intersection(main), key=lambda key: (position[moved.get(key) or key], key in moved, position[key])
    )
    return [by_id[key] for key in main if key in whole and key not in active], [by_id[key] for key in order]


def count_unexplained(lines: list[Line], read: list[Line]) -> int:
    """How many spoken lines are off the branch although no rewind, which drops a prompt and all after it, left them."""
    known = {as_text(line.get("uuid")) for line in read}
    has_start = any(map(_is_prompt, read[:1]))
    rewound, count = set(), 0
    for line in lines:
        if (key := as_text(line.get("uuid"))) in known or _is_side(line):
            continue
        if as_text(line.get("parentUuid")) in rewound or (has_start and _is_prompt(line)):
            rewound.add(key)
        else:
            count += is_spoken(line)
    # A few are replies that were tried again.
    return count if count > len(read) else 0


def _is_prompt(line: Line) -> bool:
    return is_queued_prompt(line) or (keyword(line.get("type")) == "user" and not _has_result(line))


def _has_result(line: Line) -> bool:
    return any(keyword(block.get("type")) == "tool_result" for block in blocks_of(dig(line, "message", "content")))


def _can_be_last(line: Line) -> bool:
    return "uuid" in line and (not line.get("isMeta") or origin_of(line) == "channel")


def _is_side(line: Line) -> bool:
    """A sub-agent's or a teammate's. The lead's own lines name the team too."""
    is_teammate = line.get("teamName") and line.get("agentName") not in (None, LEAD)
    return bool(line.get("isSidechain") or is_teammate)


def _parents(by_id: dict[str, Line], main: set[str]) -> dict[str, str]:
    """Where a line's parent is lost from the file, it follows on from the message before it."""
    parents, previous = {}, ""
    for key, line in by_id.items():
        parent = as_text(line.get("parentUuid"))
        is_lost = parent not in by_id if parent else "parentUuid" not in line
        parents[key] = previous if is_lost and not line.get("isCompactSummary") else parent
        previous = key if key in main else previous
    return parents


def _across_summaries(
    by_id: dict[str, Line], parents: dict[str, str], main: set[str], position: dict[str, int]
) -> dict[str, str]:
    """A compaction cuts the chain. Give the line that each one followed."""
    bridges, previous = {}, ""
    for key, line in by_id.items():
        if (line.get("subtype") == "compact_boundary" or line.get("isCompactSummary")) and parents[key] not in by_id:
            stated = as_text(line.get("logicalParentUuid"))
            bridges[key] = stated if position.get(stated, len(position)) < position[key] else previous
        previous = key if key in main else previous
    return bridges


def _relink_preserved(by_id: dict[str, Line], parents: dict[str, str]) -> dict[str, str]:
    """A compaction may keep a run of earlier lines. Hang it under its anchor, and give the anchor of each."""
    last = next((line for line in reversed(by_id.values()) if line.get("subtype") == "compact_boundary"), None)
    segment = as_dict(dig(last, "compactMetadata", "preservedSegment"))
    head, anchor, tail = (as_text(segment.get(key)) for key in ("headUuid", "anchorUuid", "tailUuid"))
    run = ancestry(tail, parents)
    if head not in run or anchor not in parents:
        return {}
    parents.update({key: tail for key, parent in parents.items() if parent == anchor})
    parents[head] = anchor
    return dict.fromkeys(run[run.index(head) :], anchor)


def _with_side_lines(chain: set[str], by_id: dict[str, Line], parents: dict[str, str]) -> set[str]:
    """Add what belongs to the chain but forks it: calls made together, their results, and lines with no id."""
    replies = {as_text(dig(by_id[key], "message", "id")) for key in chain} - {""}
    active = set(chain)
    for key, line in by_id.items():
        if key in chain or parents[key] not in active:
            continue
        match keyword(line.get("type")):
            case "assistant":
                belongs = as_text(dig(line, "message", "id")) in replies
            case "user":
                belongs = _has_result(line)
            case _:
                belongs = "uuid" not in line or not is_queued_prompt(line) or parents[key] not in chain
        if belongs:
            active.add(key)
    return active
