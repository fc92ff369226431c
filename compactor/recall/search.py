"""The passages of the original that best match some words, within a number of tokens."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from compactor.recall.originals import WholeChat
from compactor.recall.pieces import Source, sources
from compactor.recall.query import Query
from compactor.summary.markup import CUT
from compactor.tokens import count_tokens

DEFAULT_TOKENS = 1000
# A word lends some of its weight to the pieces around it: "its address is…" follows the hotel's name.
AFTER = (0.6, 0.5, 0.4, 0.3, 0.25, 0.2)
BEFORE = (0.35, 0.15)
SPEAKER_WEIGHTS = {"user": 1.3, "assistant": 1.0, "summary": 1.0}
FILTERED_WEIGHT = 0.8
# Whoever searches has the result already.
KEPT_WEIGHT = 0.7
# Pieces that score under this share of the best would only be padding.
WEAKEST = 0.25
LABEL_TOKENS = 5
CANDIDATES_PER_TOKEN = 0.3


@dataclass(frozen=True)
class Passage:
    # The chat's place in a file of many.
    chat: int | None
    message: int
    speaker: str
    text: str
    call: str | None = None


class _Piece(NamedTuple):
    source: Source
    text: str
    is_first: bool
    is_last: bool


def search(chats: list[WholeChat], query: Query, tokens: int, render: Callable[[list[Passage]], str]) -> list[Passage]:
    """Best first. As `render` writes them, they take at most `tokens`."""
    pieces = [
        _Piece(source, text, index == 0, index == len(texts) - 1)
        for chat in chats
        for source, texts in sources(chat, query.may_match)
        for index, text in enumerate(texts)
    ]
    ranked = _ranked(pieces, _scores(pieces, query), int(tokens * CANDIDATES_PER_TOKEN) + 20)
    room = tokens
    while True:
        passages = _passages(pieces, _within(pieces, ranked, room))
        excess = count_tokens(render(passages)) - tokens
        if excess <= 0 or not passages:
            return passages
        room -= max(excess // 2, 4)


def _scores(pieces: list[_Piece], query: Query) -> dict[int, float]:
    hits: dict[str, dict[int, float]] = defaultdict(dict)
    for index, piece in enumerate(pieces):
        for term, strength in query.strengths(piece.text).items():
            hits[term][index] = strength
    scores: dict[int, float] = defaultdict(float)
    for found in hits.values():
        rarity = math.log(1 + len(pieces) / len(found))
        for index, strength in _spread(pieces, found).items():
            scores[index] += rarity * strength
    for index in scores:
        scores[index] *= SPEAKER_WEIGHTS.get(pieces[index].source.speaker, FILTERED_WEIGHT)
    return scores


def _spread(pieces: list[_Piece], found: dict[int, float]) -> dict[int, float]:
    spread = dict(found)
    for index, strength in found.items():
        source = pieces[index].source
        for step, shares in ((1, AFTER), (-1, BEFORE)):
            near = index
            for share in shares:
                near += step
                if not 0 <= near < len(pieces) or found.get(near, 0) >= strength:
                    break
                other = pieces[near].source
                if other is not source and not (source.is_spoken and other.is_spoken and other.chat is source.chat):
                    break
                spread[near] = max(spread.get(near, 0), strength * share)
    return spread


def _ranked(pieces: list[_Piece], scores: dict[int, float], limit: int) -> list[int]:
    """The best pieces, each text once."""
    best: dict[str, int] = {}
    for index in sorted(scores, key=lambda index: (-scores[index], -index)):
        if len(best) >= limit:
            break
        best.setdefault(pieces[index].text.strip(), index)
    final = {
        index: scores[index] * (KEPT_WEIGHT if text in pieces[index].source.chat.kept else 1)
        for text, index in best.items()
        if text
    }
    least = WEAKEST * max(final.values(), default=0)
    return sorted((index for index in final if final[index] >= least), key=lambda index: -final[index])


def _within(pieces: list[_Piece], ranked: list[int], tokens: int) -> list[int]:
    chosen, labelled = [], set()
    for index in ranked:
        source = pieces[index].source
        label = 0 if source in labelled else LABEL_TOKENS + count_tokens(source.call or "")
        if (cost := count_tokens(pieces[index].text.strip()) + label) <= tokens:
            tokens -= cost
            chosen.append(index)
            labelled.add(source)
    return chosen


def _passages(pieces: list[_Piece], chosen: list[int]) -> list[Passage]:
    by_source: dict[Source, list[int]] = defaultdict(list)
    for index in chosen:
        by_source[pieces[index].source].append(index)
    return [
        Passage(source.chat.place, source.number, source.speaker, _joined(pieces, sorted(indexes)), source.call)
        for source, indexes in by_source.items()
    ]


def _joined(pieces: list[_Piece], indexes: list[int]) -> str:
    runs: Iterable[str] = (
        "".join(pieces[index].text for _, index in run).strip()
        for _, run in groupby(enumerate(indexes), key=lambda pair: pair[1] - pair[0])
    )
    text = "\n".join(line.rstrip() for line in f" {CUT} ".join(runs).splitlines() if line.strip())
    return f"{'' if pieces[indexes[0]].is_first else f'{CUT} '}{text}{'' if pieces[indexes[-1]].is_last else f' {CUT}'}"
