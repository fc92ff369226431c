"""Choose what is worth reading closely. An export or a session's tool output can be far too much for that."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from compactor.lookup.query import Query

Thing = TypeVar("Thing")

# How much is cut up and scored: this many characters, and at least this many things.
CLOSELY_READ, LEAST_READ = 1_000_000, 10
# In characters. Past this, the weakest are let go by what is known so far.
MOST_HELD = 20_000_000


class _Hopeful(NamedTuple):
    order: int
    thing: Any
    size: int
    # What each of its texts has of the query.
    signs: set[tuple[str, ...]]


def likeliest(things: Iterable[Thing], texts_of: Callable[[Thing], list[str]], query: Query) -> list[Thing]:
    """Those that have the query's rarest words together in one text, in their own order."""
    held: list[_Hopeful] = []
    counts = Counter[str]()
    seen = size = 0

    def best(room: int) -> list[_Hopeful]:
        rarity = {sign: math.log(1 + seen / count) for sign, count in counts.items()}
        chosen: list[_Hopeful] = []
        for one in sorted(held, key=lambda one: (-max(sum(map(rarity.__getitem__, s)) for s in one.signs), one.size)):
            if room < 0 and len(chosen) >= LEAST_READ:
                break
            chosen.append(one)
            room -= one.size
        return chosen

    for thing in things:
        texts = texts_of(thing)
        found = [tuple(signs) for signs in map(query.signs_in, texts) if signs]
        seen += len(texts)
        if found:
            counts.update(sign for signs in found for sign in signs)
            held.append(_Hopeful(seen, thing, sum(map(len, texts)), set(found)))
            if (size := size + held[-1].size) > MOST_HELD:
                held, size = best(MOST_HELD // 2), MOST_HELD // 2
    return [one.thing for one in sorted(best(CLOSELY_READ), key=lambda one: one.order)]
