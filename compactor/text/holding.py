"""Whether one text says what a statement says, perhaps in fewer or other words."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from compactor.text.languages import Lexicon
from compactor.text.statement import Statement

ENOUGH = 0.7
# Whatever holds a statement almost always has one of its rarest few words.
PROBED_STEMS, PROBED_PLACES = 4, 200


class Gist(NamedTuple):
    """What is left of a statement without its grammar."""

    stems: frozenset[str]
    is_negated: bool

    @classmethod
    def of(cls, statement: Statement, lexicon: Lexicon) -> "Gist":
        return cls(lexicon.stems(statement.words), lexicon.negations.found_in(statement.text, statement.words))

    def share_in(self, other: "Gist") -> float:
        return len(self.stems & other.stems) / max(1, len(self.stems))

    def is_held_by(self, other: "Gist") -> bool:
        """Most of its words are there, with every number, and with its "not"."""
        has_numbers = not any(stem[0].isdigit() for stem in self.stems - other.stems)
        return has_numbers and self.share_in(other) >= ENOUGH and other.is_negated >= self.is_negated


class Gists:
    """Many gists, among which the likest are found without a scan."""

    def __init__(self, gists: Iterable[Gist]) -> None:
        self.all = list(gists)
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, gist in enumerate(self.all):
            for stem in gist.stems:
                self._places[stem].append(place)

    def like(self, gist: Gist) -> list[int]:
        """The places of those that share its rarer words, the likest first."""
        present = sorted(gist.stems & self._places.keys(), key=lambda stem: (len(self._places[stem]), stem))
        places = Counter(chain.from_iterable(self._places[stem][:PROBED_PLACES] for stem in present[:PROBED_STEMS]))
        return sorted(places, key=lambda place: (-len(gist.stems & self.all[place].stems), place))

    def hold(self, gist: Gist) -> bool:
        return any(gist.is_held_by(self.all[place]) for place in self.like(gist))
