"""Chats whose messages form a tree, of which one branch is active."""

from collections.abc import Callable, Mapping
from typing import Any

from compactor.formats.fields import as_text, new_id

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


def _sortable(time: object) -> tuple[float, str]:
    return time if isinstance(time, int | float) else 0, as_text(time)


def new_chain(length: int) -> list[tuple[str, str | None, list[str]]]:
    """Fresh ids for a single branch: each with its parent and its children."""
    ids = [new_id() for _ in range(length)]
    return [(own, ids[index - 1] if index else None, ids[index + 1 : index + 2]) for index, own in enumerate(ids)]
