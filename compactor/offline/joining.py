"""Join the selected statements into one entry for each message, marking the cuts."""

from itertools import groupby

from compactor.chat import Message
from compactor.offline.statement import Statement
from compactor.summary.markup import CUT
from compactor.summary.protocol import Entry

_DANGLING = ",;，；、-–— "


def join_entries(chosen: list[Statement], statements: list[Statement], messages: list[Message]) -> list[Entry]:
    entries = []
    for place, group in groupby(sorted(chosen, key=lambda s: s.index), key=lambda s: s.message):
        message = messages[place]
        entries.append(Entry(message.number, message.role, _join(list(group), statements), message.day))
    return entries


def _join(chosen: list[Statement], statements: list[Statement]) -> str:
    parts = []
    for before, statement, after in zip([None, *chosen], chosen, [*chosen[1:], None], strict=False):
        index, block, text = statement.index, statement.block, statement.text
        follows_on = before is not None and before.index == index - 1
        leads_on = after is not None and after.index == index + 1
        successor = statements[index + 1] if index + 1 < len(statements) else None
        is_cut_short = not leads_on and successor is not None and successor.continues
        if block and block.kind == "code":
            if before is None or before.block is not block:
                parts.append(f"\n{block.fence}{block.language}")
            if not follows_on and index and statements[index - 1].block is block:
                parts.append(f"\n{CUT}\n")
            else:
                parts.append(statement.gap)
            parts.append(text)
            if after is None or after.block is not block:
                is_partial = successor is not None and successor.block is block
                parts.append(f"\n{CUT}\n{block.fence}" if is_partial else f"\n{block.fence}")
            continue
        is_marked = bool(parts) and parts[-1].endswith(CUT)
        if follows_on:
            parts.append(statement.gap)
        elif before is None:
            parts.append(f"{CUT} " if statement.continues else "")
        elif any(passed.gap == "\n" for passed in statements[before.index + 1 : index + 1]):
            parts.append("\n" if is_marked or (before.block and before.block.fence) else f" {CUT}\n")
            parts.append(f"{CUT} " if statement.continues else "")
        else:
            parts.append(" " if is_marked else f" {CUT} ")
        parts.append(f"{text.rstrip(_DANGLING)} {CUT}" if is_cut_short else text)
    return "".join(parts).strip("\n")
