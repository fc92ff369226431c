"""The one way from statements back to text. Every gap shows."""

from collections.abc import Sequence

from compactor.text.sentences import CUT
from compactor.text.statement import Statement

_DANGLING = ",;，；、-–— "


def quote(chosen: Sequence[Statement], statements: Sequence[Statement], *, marks_ends: bool = True) -> str:
    """`chosen` is in order and from one message. `statements` holds them at their indexes, with their neighbours."""
    parts: list[str] = []
    before = None
    for statement in chosen:
        if (
            before
            and statement.index == before.index + 1
            and not (statement.cut_before or before.block or statement.block)
        ):
            # Most follow straight on.
            parts += ["\n" if statement.mark else statement.gap, statement.mark, statement.text]
            before = statement
            continue
        skipped = _skipped(statements, statement, -1, before) if before or marks_ends else []
        is_cut = (statement.cut_before and bool(parts or marks_ends)) or _says_something(skipped)
        if before and is_cut and statements[before.index + 1].continues:
            parts[-1] = parts[-1].rstrip(_DANGLING)
        is_new_line = statement.gap == "\n" or any(passed.gap == "\n" for passed in skipped)
        parts += [_joint(before, statement, is_cut, is_new_line, bool(skipped)), statement.mark, statement.text]
        before = statement
    if before:
        skipped = _skipped(statements, before, 1, None) if marks_ends else []
        if skipped and skipped[0].continues:
            parts[-1] = parts[-1].rstrip(_DANGLING)
        parts.append(_joint(before, None, (marks_ends and before.cut_after) or _says_something(skipped), False, True))
    return "".join(parts).strip("\n").removeprefix(" " * (before is not None and parts[0].startswith(" ")))


def _skipped(statements: Sequence[Statement], start: Statement, step: int, stop: Statement | None) -> list[Statement]:
    """The statements of its message on one side of `start`. At an end, only as many as show that there is a gap."""
    found = []
    index = start.index + step
    while 0 <= index < len(statements) and (passed := statements[index]) is not stop and passed.turn == start.turn:
        found.append(passed)
        if stop is None and not (passed.is_filler or passed.is_reworded):
            break
        index += step
    return found


def _says_something(skipped: list[Statement]) -> bool:
    return any(not (s.is_filler or s.is_reworded) or s.cut_before or s.cut_after for s in skipped)


def _joint(before: Statement | None, after: Statement | None, is_cut: bool, is_new_line: bool, skips: bool) -> str:
    """What stands between two statements, or at an end: spaces, fences and the mark of a cut."""
    left, right = (statement.block if statement else None for statement in (before, after))
    is_marked = bool(before and before.text.endswith(CUT))
    if left and left is right:
        return f"\n{CUT}\n" if is_cut and not is_marked else after.gap if after and not skips else "\n"
    closing = f"\n{left.fence}" if left and left.fence else ""
    opening = f"{right.fence}{right.language}\n" if right and right.fence else ""
    cut = "" if not is_cut or (is_marked and not closing) else CUT
    # A mark after a colon or a heading would hide that it is one.
    has_own_line = left is not None or bool(before and before.is_lead_in)
    cut = cut and ("\n" if has_own_line else " ") + cut
    if after is None:
        return closing + cut
    if (is_new_line and before) or left or right or after.mark:
        return f"{closing}{cut}\n{opening}"
    return cut + (" " if cut or (before and skips) else after.gap * bool(before))
