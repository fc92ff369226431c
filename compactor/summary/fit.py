"""Measure the summary and ask the draft again until it fills its room and no more."""

from compactor.summary.protocol import Draft, Entry
from compactor.summary.render import Page
from compactor.summary.trail import Trail
from compactor.tokens import count_tokens

CLOSE_ENOUGH = 0.985
IN_BAND = 0.8
TRIES = 5


def fit(page: Page, draft: Draft, trail: Trail, *, room: int, trail_room: int) -> tuple[str, int]:
    """The summary and its size. It is over `room` only if the page is so with nothing on it."""

    def measure(entries: list[Entry], trail_tokens: int) -> tuple[str, int]:
        text = page.render(entries, trail.within(trail_tokens))
        return text, count_tokens(text)

    kept: list[Entry] = []
    best = measure(kept, trail_room)
    if best[1] > room:
        trail_room = 0
        best = measure(kept, trail_room)
    aim = int(room * (1 + CLOSE_ENOUGH) / 2)
    bare = best[1]
    asked = aim - bare
    fitting, too_many = 0, None
    previous = None
    for attempt in range(TRIES * 3):
        if asked <= fitting or (attempt >= TRIES and best[1] >= room * IN_BAND):
            break
        entries = draft.within(asked)
        if entries == previous and too_many is None:
            break
        previous = entries
        text, size = measure(entries, trail_room)
        if size > room:
            too_many = asked
        else:
            fitting = asked
            if size > best[1]:
                kept, best = entries, (text, size)
            if size >= room * CLOSE_ENOUGH:
                return best
        # In proportion, since a draft's own count may be off by a factor.
        asked = int(asked * min(2.0, (aim - bare) / max(1, size - bare)))
        if too_many is not None and not fitting < asked < too_many:
            asked = (fitting + too_many) // 2
    # What the conversation could not use goes to the trail.
    spare = room - best[1]
    while spare > 0 and trail.tokens > trail_room:
        longer = measure(kept, trail_room + spare)
        if longer[1] <= room:
            return longer
        spare -= longer[1] - room
    return best
