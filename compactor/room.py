"""The two ways to fill a number of tokens: pick from a ranked list, or build at a size and measure."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")

CLOSE_ENOUGH = 0.985
IN_BAND = 0.8
TRIES = 5


def take_what_fits(ranked: Iterable[Item], cost: Callable[[Item], int], room: int) -> list[Item]:
    """In order, each item for which there is still room."""
    taken = []
    for item in ranked:
        if (tokens := cost(item)) <= room:
            room -= tokens
            taken.append(item)
    return taken


def resize(build: Callable[[int], Item], measure: Callable[[Item], int], room: int) -> tuple[Item, int]:
    """The largest thing that `build` gives within `room`, and its size. It is over only if `build(0)` is.

    `build` is asked for a number of tokens on top of `build(0)`, and may miss it by any factor.
    """
    best = build(0)
    bare = best_size = measure(best)
    aim = int(room * (1 + CLOSE_ENOUGH) / 2) - bare
    asked, fitting, too_many, previous = aim, 0, None, None
    for attempt in range(TRIES * 3):
        if asked <= fitting or (attempt >= TRIES and best_size >= room * IN_BAND):
            break
        built = build(asked)
        if built == previous and too_many is None:
            break
        previous, size = built, measure(built)
        if size > room:
            too_many = asked
        else:
            fitting = asked
            if size > best_size:
                best, best_size = built, size
            if size >= room * CLOSE_ENOUGH:
                break
        asked = int(asked * min(2.0, aim / max(1, size - bare)))
        if too_many is not None and not fitting < asked < too_many:
            asked = (fitting + too_many) // 2
    return best, best_size
