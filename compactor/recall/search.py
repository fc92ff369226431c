"""The passages of the original that best match some words, within a number of tokens."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby

from compactor.recall.originals import WholeChat
from compactor.recall.pieces import Piece, Source, pieces_for
from compactor.recall.query import Query
from compactor.summary.markup import CUT
from compactor.text.sentences import QUESTION_MARKS
from compactor.tokens import count_tokens

DEFAULT_TOKENS = 1000
# A word lends some of its weight to the pieces around it: "its address is…" follows the hotel's name.
AFTER = (0.6, 0.5, 0.4, 0.3, 0.25, 0.2)
BEFORE = (0.45, 0.25)
# Whoever says less has more facts to the word.
QUIETER_WEIGHT = 1.3
FILTERED_WEIGHT = 0.8
# A question that matches is worth less than its answer.
QUESTION_WEIGHT = 0.7
# Whoever searches has the result already.
KEPT_WEIGHT = 0.7
# Pieces that score under this share of the best would only be padding.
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


def search(chats: list[WholeChat], query: Query, tokens: int, render: Callable[[list[Passage]], str]) -> list[Passage]:
    """Best first. As `render` writes them, they take at most `tokens`."""
    pieces = pieces_for(chats, query)
    matches = _matches(pieces, query)
    ranked = _ranked(pieces, _worth(pieces, matches), int(tokens * CANDIDATES_PER_TOKEN) + 20)
    room = tokens
    while True:
        chosen = sorted(_within(pieces, ranked, room), key=lambda index: -matches.get(index, 0))
        passages = _passages(pieces, chosen)
        excess = count_tokens(render(passages)) - tokens
        if excess <= 0 or not passages:
            return passages
        room -= max(excess // 2, 4)


def _matches(pieces: list[Piece], query: Query) -> dict[int, float]:
    hits: dict[str, dict[int, float]] = defaultdict(dict)
    for index, piece in enumerate(pieces):
        for term, strength in query.strengths(piece.text).items():
            hits[term][index] = strength
    scores: dict[int, float] = defaultdict(float)
    for found in hits.values():
        rarity = math.log(1 + len(pieces) / len(found))
        for index, strength in _spread(pieces, found).items():
            scores[index] += rarity * strength
    return scores


def _worth(pieces: list[Piece], matches: dict[int, float]) -> dict[int, float]:
    worth = dict(matches)
    for index, score in matches.items():
        piece = pieces[index]
        if piece.source.is_spoken and piece.text.rstrip().endswith(QUESTION_MARKS):
            worth[index] *= QUESTION_WEIGHT
            if piece.is_last and index + 1 < len(pieces) and _run_on(piece.source, pieces[index + 1].source):
                worth[index + 1] = max(worth.get(index + 1, 0), score)
    weights = _speaker_weights(pieces)
    return {index: score * weights.get(pieces[index].source.speaker, FILTERED_WEIGHT) for index, score in worth.items()}


def _speaker_weights(pieces: list[Piece]) -> dict[str, float]:
    said = Counter[str]()
    for piece in pieces:
        said[piece.source.speaker] += len(piece.text)
    quieter = min(("user", "assistant"), key=said.__getitem__)
    return {"user": 1.0, "assistant": 1.0, "summary": 1.0, quieter: QUIETER_WEIGHT}


def _run_on(one: Source, other: Source) -> bool:
    """Whether neighbouring pieces of these are each other's context."""
    return one is other or (one.is_spoken and other.is_spoken and one.chat is other.chat)


def _spread(pieces: list[Piece], found: dict[int, float]) -> dict[int, float]:
    spread = dict(found)
    for index, strength in found.items():
        source = pieces[index].source
        for step, shares in ((1, AFTER), (-1, BEFORE)):
            near = index
            for share in shares:
                near += step
                if not 0 <= near < len(pieces) or found.get(near, 0) >= strength:
                    break
                if not _run_on(source, pieces[near].source):
                    break
                spread[near] = max(spread.get(near, 0), strength * share)
    return spread


def _ranked(pieces: list[Piece], scores: dict[int, float], limit: int) -> list[int]:
    """The best pieces, each text once."""
    best: dict[str, int] = {}
    for index in sorted(scores, key=lambda index: (-scores[index], -index)):
        if len(best) >= limit:
            break
        best.setdefault(pieces[index].text.strip(), index)
    final = {
        index: scores[index]
        * (KEPT_WEIGHT if text in pieces[index].source.chat.kept else 1)
        / (count_tokens(text) + LABEL_TOKENS) ** BREVITY
        for text, index in best.items()
        if text
    }
    least = WEAKEST * max(final.values(), default=0)
    return sorted((index for index in final if final[index] >= least), key=lambda index: -final[index])


def _within(pieces: list[Piece], ranked: list[int], tokens: int) -> list[int]:
    chosen, labelled = [], set()
    for index in ranked:
        source = pieces[index].source
        label = 0 if source in labelled else LABEL_TOKENS + count_tokens(source.call or "")
        if (cost := count_tokens(pieces[index].text.strip()) + label) <= tokens:
            tokens -= cost
            chosen.append(index)
            labelled.add(source)
    return chosen


def _passages(pieces: list[Piece], chosen: list[int]) -> list[Passage]:
    by_source: dict[Source, list[int]] = defaultdict(list)
    for index in chosen:
        by_source[pieces[index].source].append(index)
    return [
        Passage(source.chat.place, source.number, source.speaker, _joined(pieces, sorted(indexes)), source.call)
        for source, indexes in by_source.items()
    ]


def _joined(pieces: list[Piece], indexes: list[int]) -> str:
    runs: Iterable[str] = (
        _STRAY_FENCE.sub("", "".join(pieces[index].text for _, index in run).strip())
        for _, run in groupby(enumerate(indexes), key=lambda pair: pair[1] - pair[0])
    )
    text = "\n".join(line.rstrip() for line in f" {CUT} ".join(runs).splitlines() if line.strip())
    return f"{'' if pieces[indexes[0]].is_first else f'{CUT} '}{text}{'' if pieces[indexes[-1]].is_last else f' {CUT}'}"
