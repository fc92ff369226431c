"""The cues of many sentences at once: their words and phrases, and the kinds that `cues/` lists for them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compactor.fitted import Ints
from compactor.patterns import lazy_pattern
from compactor.text.languages import any_of, cue_file, split_list
from compactor.text.numbering import DASH, Numbering, PhraseIndex, key_of
from compactor.text.sentences import QUESTION_MARKS
from compactor.text.words import HAS_UNSPACED, UNSPACED, is_plain

Flags = NDArray[np.bool_]

# A sentence's place fits in the bits that a phrase's key leaves. So few sentences have fewer characters than there are
# word numbers, and cannot run out of those.
SENTENCE_BITS = 8
MOST_SENTENCES = 1 << SENTENCE_BITS
SHORT_TOKENS, SHORT_WORD = 5, 4
# Lists of `[words]` that are kinds of cue too.
SHARED_KINDS = ("doubts", "changes", "conditions", "negations", "contrasts", "refers_back")
START, END = "^", "$"

_TOKEN = lazy_pattern(rf"[^\W{UNSPACED}]+|[{UNSPACED}?？,，、:：!！;¿—–]|{DASH}")
# The same for plain text, at twice the speed.
_PLAIN_TOKEN = re.compile(rf"[a-z0-9_]+|[?,:!;—–]|{DASH}")
# What is quoted is mentioned, not said.
_QUOTATION = re.compile(r'"[^"]{1,400}"|“[^”]{1,400}”|„[^“]{1,400}“|«[^»]{1,400}»|「[^」]{1,400}」|`[^`]{1,400}`')
_NUMBER = re.compile(r"\d\d*")
_CLAUSE_MARKS = (*",，、:：;—–", DASH)


class FoundCues(NamedTuple):
    numbering: Numbering
    # Each different word and phrase of the sentences.
    keys: Ints
    # For each time that a sentence has one: which sentence, and which of the keys. Repeats in a sentence count once.
    sentence: Ints
    cue: Ints
    # A row for each sentence and a column for each of `CueFinder.kinds`.
    kinds: Flags


class CueFinder:
    """One language's cues."""

    def __init__(self, language: str) -> None:
        file = cue_file(language)
        lists = {kind: split_list(cues) for kind, cues in file["rules"].items()}
        lists |= {kind: split_list(file["words"].get(kind, "")) for kind in SHARED_KINDS}
        self._leads = frozenset(lists.pop("lead", ()))
        joiners = lists.pop("joiner", [])
        # "Leave feeds/ alone, that's being rewritten": the reason often follows with only a comma.
        subjects = any_of(lists.pop("reason", []))
        self._clause_marks = frozenset([*_CLAUSE_MARKS, *joiners, START, END])
        self.run_on = re.compile(
            rf"[;；] ?|, (?:{any_of(joiners)} |(?={subjects}))| {any_of(joiners)} (?=we |you )", re.IGNORECASE
        )
        # "Now, let's go on" changes nothing, where "It's 90 now" does.
        openers = any_of(split_list(file["words"].get("openers", "")))
        self._opener = re.compile(rf"(?:{openers}[,，、] ?)+", re.IGNORECASE)
        self._is_unspaced = bool(HAS_UNSPACED.search(lists["scope"][0]))
        listed = [f"<{kind}>" for kind in lists]
        # A kind is "later" where it opens a clause after the first.
        self.kinds = [*listed, *(f"later {kind}" for kind in listed), "<question>", "<short>"]
        self._is_tag = np.array(listed) == "<tag>"
        columns = defaultdict(list)
        for column, cues in enumerate(lists.values()):
            for cue in cues:
                marked = [START] * cue.startswith(START) + _tokens(cue) + [END] * cue.endswith(END)
                columns[cue if "-" in (cue[0], cue[-1]) else " ".join(marked)].append(column)
        columns.pop("", None)
        self._listed = PhraseIndex(columns)
        self._kinds_of_listed = np.zeros((len(columns), len(lists)), bool)
        for row, own in enumerate(columns.values()):
            self._kinds_of_listed[row, own] = True

    def find(self, sentences: list[str]) -> FoundCues:
        """In at most `MOST_SENTENCES` sentences."""
        row = _Row([_tokens(self._without_opener(sentence)) for sentence in sentences])
        uses = list(row.phrases(longest=3 if self._is_unspaced else 2))
        starts = self._clause_starts(row)
        is_first = _is_new(row.sentence[starts])
        if not self._is_unspaced:
            uses += [*row.affixes(), row.openings(starts[is_first])]
        keys, sentence, cue = _once_each(uses)
        later = row.openings(starts[~is_first])
        listed = self._listed.places_of(np.append(keys, later.key), row.numbering)
        kinds = self._kinds(listed[cue], sentence, len(sentences))
        later_kinds = self._kinds(listed[len(keys) :], later.sentence, len(sentences))
        is_question = ~(kinds @ self._is_tag) & [text.endswith(QUESTION_MARKS) for text in sentences]
        kinds = np.column_stack([kinds, later_kinds, is_question, row.lengths <= SHORT_TOKENS])
        return FoundCues(row.numbering, keys, sentence, cue, kinds)

    def names_of(self, kinds: Flags) -> list[tuple[str, ...]]:
        """The kinds that each sentence has."""
        names = tuple(map(self.kinds.__getitem__, (np.flatnonzero(kinds) % len(self.kinds)).tolist()))
        return [names[start:end] for start, end in pairwise([0, *kinds.sum(axis=1).cumsum().tolist()])]

    def _without_opener(self, sentence: str) -> str:
        opener = self._opener.match(sentence)
        return sentence[opener.end() :] if opener else sentence

    def _kinds(self, listed: Ints, sentence: Ints, size: int) -> Flags:
        """For each of `size` sentences. `listed` gives each use of a cue its place in the lists, or -1."""
        uses = np.flatnonzero(listed >= 0)
        use, column = np.divmod(np.flatnonzero(self._kinds_of_listed[listed[uses]]), len(self._is_tag))
        kinds = np.zeros((size, len(self._is_tag)), bool)
        kinds[sentence[uses[use]], column] = True
        return kinds

    def _clause_starts(self, row: "_Row") -> Ints:
        """The place of each clause's first word, past any such as "so" or "I think"."""
        tokens, found = row.tokens, set()
        for mark in [] if self._is_unspaced else np.flatnonzero(row.among(self._clause_marks))[:-1].tolist():
            place = mark + 1
            while tokens[place] not in self._clause_marks:
                if f"{tokens[place]} {tokens[place + 1]}" in self._leads:
                    place += 2
                elif tokens[place] in self._leads:
                    place += 1
                else:
                    found.add(place)
                    break
        return np.array(sorted(found), np.int64)


class _Uses(NamedTuple):
    """Each time that a sentence has a cue."""

    sentence: Ints
    key: Ints


class _Row:
    """The tokens of all the sentences in one row, each sentence between its start and its end."""

    def __init__(self, sentences: list[list[str]]) -> None:
        self.tokens: list[str] = []
        for tokens in sentences:
            self.tokens += START, *tokens, END
        self.lengths = np.fromiter(map(len, sentences), np.int64)
        self.sentence = np.repeat(np.arange(len(sentences)), self.lengths + 2)
        self.numbering = Numbering()
        self.word = self.numbering.of(self.tokens)
        self._names = list(self.numbering.numbers)
        self.is_word = ~self.among([START, END])

    def among(self, listed: Iterable[str]) -> Flags:
        found = np.zeros(len(self._names), bool)
        found[[number for name in listed if (number := self.numbering.numbers.get(name))]] = True
        return found[self.word]

    def phrases(self, longest: int) -> Iterator[_Uses]:
        yield _Uses(self.sentence[self.is_word], self.word[self.is_word])
        for length in range(2, longest + 1):
            places = np.flatnonzero(self.sentence[: 1 - length] == self.sentence[length - 1 :])
            yield _Uses(self.sentence[places], key_of(*(self.word[places + ahead] for ahead in range(length))))

    def affixes(self) -> Iterator[_Uses]:
        """How its long words begin and end, which stands in for stems and inflections."""
        long = [name for name in self._names if len(name) > SHORT_WORD]
        is_long = np.fromiter(map(len, self._names), np.int64) > SHORT_WORD
        places = np.flatnonzero(is_long[self.word])
        which = (is_long.cumsum() - 1)[self.word[places]]
        for affixes in ([name[:SHORT_WORD] + "-" for name in long], ["-" + name[-2:] for name in long]):
            yield _Uses(self.sentence[places], self.numbering.of(affixes)[which])

    def openings(self, places: Ints) -> _Uses:
        """The cues of clauses that start here: their first word, their first two and the first's ending."""
        start, first = self.numbering.numbers[START], self.word[places]
        second = self.word[places + 1] * self.is_word[places + 1]
        endings = self.numbering.of([f"{START}-{self.tokens[place][-2:]}" for place in places.tolist()])
        keys = key_of(start, first), key_of(start, first, second), endings
        return _Uses(np.concatenate([self.sentence[places]] * len(keys)), np.concatenate(keys))


def _once_each(cues: list[_Uses]) -> tuple[Ints, Ints, Ints]:
    """As the first arrays of `FoundCues`."""
    uses = np.sort(np.concatenate([key << SENTENCE_BITS | sentence for sentence, key in cues]))
    uses = uses[_is_new(uses)]
    keys = uses >> SENTENCE_BITS
    is_new = _is_new(keys)
    return keys[is_new], uses & MOST_SENTENCES - 1, is_new.cumsum() - 1


def _is_new(values: Ints) -> Flags:
    """Whether each differs from the one before it."""
    is_new = np.ones(len(values), bool)
    is_new[1:] = values[1:] != values[:-1]
    return is_new


finder_for = cache(CueFinder)


def _tokens(text: str) -> list[str]:
    bare = _NUMBER.sub("0", _QUOTATION.sub(_stand_in, text.lower())).replace("'", "").replace("’", "")
    return (_PLAIN_TOKEN if is_plain(bare) else _TOKEN).findall(bare)


def _stand_in(quotation: re.Match[str]) -> str:
    return " _quotation " if len(quotation[0]) > (10 if HAS_UNSPACED.search(quotation[0]) else 30) else " _term "
