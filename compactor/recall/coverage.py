"""Whether a result still says something, perhaps in fewer or other words."""

from collections import defaultdict
from collections.abc import Set

from compactor.text.details import exact_details
from compactor.text.languages import Lexicon
from compactor.text.words import words

# A statement is kept if one line of the result has this share of its telling words.
ENOUGH = 0.7
# A line with enough of them almost always has one of the rarest few.
PROBED_WORDS, PROBED_LINES = 3, 200


class Coverage:
    def __init__(self, kept: str, cues: Lexicon) -> None:
        self.text = kept
        self._cues = cues
        self._lines = [self.telling_words(line) for line in kept.split("\n")]
        self._lines_with: dict[str, list[int]] = defaultdict(list)
        for index, line in enumerate(self._lines):
            for word in line:
                self._lines_with[word].append(index)
        self._details = {detail.text for detail in exact_details(kept)}

    def telling_words(self, text: str) -> set[str]:
        return set(words(text)) - self._cues.common

    def has_detail(self, detail: str) -> bool:
        return detail in self._details

    def missing(self, telling: Set[str]) -> Set[str]:
        """The words that the nearest line lacks; none if the statement counts as kept."""
        present = sorted(sorted(telling & self._lines_with.keys()), key=lambda word: len(self._lines_with[word]))
        lines = (self._lines[i] for word in present[:PROBED_WORDS] for i in self._lines_with[word][:PROBED_LINES])
        missing = min((telling - line for line in lines), key=len, default=telling)
        changes_meaning = any(word in self._cues.negations.spaced or word[0].isdigit() for word in missing)
        return missing if changes_meaning or len(missing) > (1 - ENOUGH) * len(telling) else set()
