"""The passages of some chats that best match some words, within a number of tokens."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, groupby, islice

from compactor.lookup.excerpts import Excerpt, Place, excerpts_for
from compactor.lookup.likeliest import likeliest
from compactor.lookup.query import Query
from compactor.lookup.whole_chat import WholeChat
from compactor.room import resize, take_what_fits
from compactor.text.sentences import CUT, QUESTION_MARKS
from compactor.tokens import count_tokens

DEFAULT_TOKENS = 1000
# A word lends some of its weight to the excerpts around it: "its address is…" follows the hotel's name.
AFTER = (0.6, 0.5, 0.4, 0.3, 0.25, 0.2)
BEFORE = (0.45, 0.25)
# Whoever says less has more facts to the word.
QUIETER_WEIGHT = 1.3
FILTERED_WEIGHT = 0.8
# A question that matches is worth less than its answer.
QUESTION_WEIGHT = 0.7
# Whoever searches has the result already.
KEPT_WEIGHT = 0.7
# Excerpts that score under this share of the best would only be padding.
WEAKEST = 0.25
# Of two that match alike, the shorter leaves room for another.
BREVITY = 0.2
LABEL_TOKENS = 5
CANDIDATES_PER_TOKEN = 0.3

# The end of a code block that is not shown.
_STRAY_FENCE = re.compile(r"\A```\n+(?!.*```)", re.DOTALL)


@dataclass(frozen=True)
class Passage:
    # The chat's place in a file of many.
    chat: int | None
    message: int
    speaker: str
    text: str
    call: str | None = None
    # Of the chat, in a file of many.
    title: str | None = None


def search(
    chats: Iterable[WholeChat], query: Query, tokens: int, render: Callable[[list[Passage]], str]
) -> list[Passage]:
    """Best first. As `render` writes them, they take at most `tokens`."""
    excerpts = excerpts_for(_worth_reading(chats, query), query)
    matches = _matches(excerpts, query)
    ranked = _ranked(excerpts, _worth(excerpts, matches), int(tokens * CANDIDATES_PER_TOKEN) + 20)

    def build(room: int) -> list[Passage]:
        return _passages(excerpts, sorted(_within(excerpts, ranked, room), key=lambda index: -matches.get(index, 0)))

    return resize(build, lambda passages: count_tokens(render(passages)), tokens)[0]


def _worth_reading(chats: Iterable[WholeChat], query: Query) -> list[WholeChat]:
    rest = iter(chats)
    first = list(islice(rest, 2))
    return likeliest(chain(first, rest), WholeChat.texts, query) if len(first) > 1 else first


def _matches(excerpts: list[Excerpt], query: Query) -> dict[int, float]:
    hits: dict[str, dict[int, float]] = defaultdict(dict)
    for index, excerpt in enumerate(excerpts):
        for term, strength in query.strengths(excerpt.text).items():
            hits[term][index] = strength
    scores: dict[int, float] = defaultdict(float)
    for found in hits.values():
        rarity = math.log(1 + len(excerpts) / len(found))
        for index, strength in _spread(excerpts, found).items():
            scores[index] += rarity * strength
    return scores


def _worth(excerpts: list[Excerpt], matches: dict[int, float]) -> dict[int, float]:
    worth = dict(matches)
    for index, score in matches.items():
        excerpt = excerpts[index]
        if excerpt.place.is_spoken and excerpt.text.rstrip().endswith(QUESTION_MARKS):
            worth[index] *= QUESTION_WEIGHT
            if excerpt.is_last and index + 1 < len(excerpts) and _run_on(excerpt.place, excerpts[index + 1].place):
                worth[index + 1] = max(worth.get(index + 1, 0), score)
    weights = _speaker_weights(excerpts)
    return {
        index: score * weights.get(excerpts[index].place.speaker, FILTERED_WEIGHT) for index, score in worth.items()
    }


def _speaker_weights(excerpts: list[Excerpt]) -> dict[str, float]:
    said = Counter[str]()
    for excerpt in excerpts:
        said[excerpt.place.speaker] += len(excerpt.text)
    quieter = min(("user", "assistant"), key=said.__getitem__)
    return {"user": 1.0, "assistant": 1.0, "summary": 1.0, quieter: QUIETER_WEIGHT}


def _run_on(one: Place, other: Place) -> bool:
    """Whether neighbouring excerpts of these are each other's context."""
    return one is other or (one.is_spoken and other.is_spoken and one.chat is other.chat)


def _spread(excerpts: list[Excerpt], found: dict[int, float]) -> dict[int, float]:
    spread = dict(found)
    for index, strength in found.items():
        place = excerpts[index].place
        for step, shares in ((1, AFTER), (-1, BEFORE)):
            near = index
            for share in shares:
                near += step
                if not 0 <= near < len(excerpts) or found.get(near, 0) >= strength:
                    break
                if not _run_on(place, excerpts[near].place):
                    break
                spread[near] = max(spread.get(near, 0), strength * share)
    return spread


def _ranked(excerpts: list[Excerpt], scores: dict[int, float], limit: int) -> list[int]:
    """The best excerpts, each text once."""
    best: dict[str, int] = {}
    for index in sorted(scores, key=lambda index: (-scores[index], -index)):
        if len(best) >= limit:
            break
        best.setdefault(excerpts[index].text.strip(), index)
    final = {
        index: scores[index]
        * (KEPT_WEIGHT if text in excerpts[index].place.chat.kept else 1)
        / (count_tokens(text) + LABEL_TOKENS) ** BREVITY
        for text, index in best.items()
        if text
    }
    least = WEAKEST * max(final.values(), default=0)
    return sorted((index for index in final if final[index] >= least), key=lambda index: -final[index])


def _within(excerpts: list[Excerpt], ranked: list[int], tokens: int) -> list[int]:
    def cost(index: int) -> int:
        place = excerpts[index].place
        label = LABEL_TOKENS + count_tokens(place.call or "") if first.setdefault(place, index) == index else 0
        return count_tokens(excerpts[index].text.strip()) + label

    first: dict[Place, int] = {}
    return take_what_fits(ranked, cost, tokens)


def _passages(excerpts: list[Excerpt], chosen: list[int]) -> list[Passage]:
    by_place: dict[Place, list[int]] = defaultdict(list)
    for index in chosen:
        by_place[excerpts[index].place].append(index)
    return [
        Passage(
            place.chat.place,
            place.number,
            place.speaker,
            _joined(excerpts, sorted(indexes)),
            place.call,
            place.chat.shown_title if place.chat.place else None,
        )
        for place, indexes in by_place.items()
    ]


def _joined(excerpts: list[Excerpt], indexes: list[int]) -> str:
    runs: Iterable[str] = (
        _STRAY_FENCE.sub("", "".join(excerpts[index].text for _, index in run).strip())
        for _, run in groupby(enumerate(indexes), key=lambda pair: pair[1] - pair[0])
    )
    text = "\n".join(line.rstrip() for line in f" {CUT} ".join(runs).splitlines() if line.strip())
    opening = "" if excerpts[indexes[0]].is_first else f"{CUT} "
    return opening + text + ("" if excerpts[indexes[-1]].is_last else f" {CUT}")
