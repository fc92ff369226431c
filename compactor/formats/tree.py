"""Chats whose messages form a tree, of which one branch is active."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.fields import as_dict, as_text, new_id

Node = dict[str, Any]


def ancestry(leaf: str, parents: Mapping[str, object]) -> list[str]:
    """The ids from the root down to `leaf`. A loop or a missing parent ends the walk."""
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = as_text(parents[leaf])
    return list(reversed(path))


def active_branch(
    nodes: Mapping[str, Any], current: object, parent_key: str, time_of: Callable[[Node], object]
) -> list[Node]:
    """The branch that ends at `current`, or at the newest leaf if there is no such node."""
    parents = {key: node.get(parent_key) for key, node in nodes.items() if isinstance(node, dict)}
    if not any(parents.values()):
        return [nodes[key] for key in parents]
    leaf = as_text(current)
    if leaf not in parents:
        inner = set(map(as_text, parents.values()))
        leaves = [key for key in reversed(parents) if key not in inner]
        leaf = max(leaves, key=lambda key: _sortable(time_of(nodes[key])), default=next(reversed(parents)))
    return [nodes[key] for key in ancestry(leaf, parents)]


def count_left_out(
    chat: ChatBuilder,
    nodes: Mapping[str, Any],
    branch: list[Node],
    parent_key: str,
    is_message: Callable[[Any], object] = bool,
) -> None:
    """Edits and retries fork the branch. Where its own start is lost, nothing explains the messages beyond the gap."""
    children = defaultdict(list)
    for key, node in nodes.items():
        children[as_text(as_dict(node).get(parent_key))].append(key)
    start = as_text(branch[0].get(parent_key)) if branch else ""
    reached = children.pop(start, []) if start else list(nodes)
    for key in reached if start else ():
        reached += children.pop(key, [])
    explained = sum(bool(is_message(nodes[key])) for key in reached)
    chat.inactive(explained - sum(bool(is_message(node)) for node in branch))
    for _ in range(sum(bool(is_message(node)) for node in nodes.values()) - explained):
        chat.remove("unknown item")


def last_branch(lines: list[Node], id_key: str, parent_key: str) -> list[Node]:
    """The lines of a log that lead to its last. One whose parent is lost or not given follows the line before it."""
    keys = [as_text(line.get(id_key)) or f"line {number}" for number, line in enumerate(lines)]
    parents: dict[str, str] = {}
    previous = ""
    for key, line in zip(keys, lines, strict=True):
        parent = as_text(line.get(parent_key))
        is_root = parent_key in line and line.get(id_key) and not parent
        parents.setdefault(key, parent if is_root or parent in parents else previous)
        previous = key
    active = set(ancestry(previous, parents))
    return [line for key, line in zip(keys, lines, strict=True) if key in active]


def _sortable(time: object) -> tuple[float, str]:
    return time if isinstance(time, int | float) else 0, as_text(time)


def new_chain(length: int) -> list[tuple[str, str | None, list[str]]]:
    """Fresh ids for a single branch: each with its parent and its children."""
    ids = [new_id() for _ in range(length)]
    return [(own, ids[index - 1] if index else None, ids[index + 1 : index + 2]) for index, own in enumerate(ids)]
