"""The cues of many sentences at once: their words and phrases, and the kinds that `cues/` lists for them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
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

# A sentence's place takes the bits that a phrase's key leaves, and so few sentences cannot run out of word numbers.
SENTENCE_BITS = 9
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
        self._leads = PhraseIndex(lists.pop("lead", ()))
        joiners = lists.pop("joiner", [])
        # "Leave feeds/ alone, that's being rewritten": the reason often follows with only a comma.
        subjects = any_of(lists.pop("reason", []))
        self._clause_marks = (*_CLAUSE_MARKS, *joiners)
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
        self._is_tag = np.array(self.kinds) == "<tag>"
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
        tokens = [(START, *_tokens(self._without_opener(sentence)), END) for sentence in sentences]
        lengths = np.fromiter(map(len, tokens), np.int64, len(tokens))
        numbering = Numbering()
        word, owner = numbering.of(chain.from_iterable(tokens)), np.repeat(np.arange(len(tokens)), lengths)
        row = _Row(numbering, word, owner)
        cues = list(row.phrases(longest=3 if self._is_unspaced else 2))
        later_kinds = np.zeros((len(sentences), self._kinds_of_listed.shape[1]), bool)
        if not self._is_unspaced:
            starts = self._clause_starts(row)
            is_first = np.diff(owner[starts], prepend=-1) > 0
            cues += [*row.affixes(), *row.openings(starts[is_first])]
            self._mark_kinds(later_kinds, numbering, *_once_each(row.openings(starts[~is_first])))
        keys, sentence, cue = _once_each(cues)
        kinds = np.zeros((len(sentences), len(self.kinds)), bool)
        self._mark_kinds(kinds, numbering, keys, sentence, cue)
        kinds[:, later_kinds.shape[1] : -2] = later_kinds
        kinds[:, -2] = ~(kinds @ self._is_tag) & [text.endswith(QUESTION_MARKS) for text in sentences]
        kinds[:, -1] = lengths - 2 <= SHORT_TOKENS
        return FoundCues(numbering, keys, sentence, cue, kinds)

    def _without_opener(self, sentence: str) -> str:
        opener = self._opener.match(sentence)
        return sentence[opener.end() :] if opener else sentence

    def _mark_kinds(self, kinds: Flags, numbering: Numbering, keys: Ints, sentence: Ints, cue: Ints) -> None:
        listed = self._listed.places_of(keys, numbering)[cue]
        uses = np.flatnonzero(listed >= 0)
        use, column = self._kinds_of_listed[listed[uses]].nonzero()
        kinds[sentence[uses[use]], column] = True

    def _clause_starts(self, row: "_Row") -> Ints:
        """The place of each clause's first word, past any such as "so" or "I think"."""
        is_mark = row.among(self._clause_marks)
        is_word = row.is_word & ~is_mark
        found = np.zeros(len(is_word), bool)
        places = np.flatnonzero(is_mark | row.among([START])) + 1
        while len(places := places[is_word[places]]):
            keys = np.append(row.word[places], row.pairs_at(places))
            is_lead, opens_lead = self._leads.places_of(keys, row.numbering).reshape(2, -1) >= 0
            found[places[~(is_lead | opens_lead)]] = True
            places = (places + 1 + (opens_lead & row.is_word[places + 1]))[is_lead | opens_lead]
        return np.flatnonzero(found)


class _Uses(NamedTuple):
    sentence: Ints
    key: Ints


class _Row:
    """The tokens of all the sentences in one row, each sentence between its start and its end."""

    def __init__(self, numbering: Numbering, word: Ints, sentence: Ints) -> None:
        self.numbering, self.word, self.sentence = numbering, word, sentence
        self._names = list(numbering.numbers)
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

    def openings(self, places: Ints) -> list[_Uses]:
        """The cues of clauses that start here: their first word, their first two and the first's ending."""
        word, start = self.word[places], self.numbering.numbers[START]
        endings = self.numbering.of([f"{START}-{self._names[number][-2:]}" for number in word.tolist()])
        keys = key_of(start, word), key_of(start, word, self._next_word(places)), endings
        return [_Uses(self.sentence[places], key) for key in keys]

    def pairs_at(self, places: Ints) -> Ints:
        return key_of(self.word[places], self._next_word(places))

    def _next_word(self, places: Ints) -> Ints:
        return self.word[places + 1] * self.is_word[places + 1]


def _once_each(cues: list[_Uses]) -> tuple[Ints, Ints, Ints]:
    """As the first arrays of `FoundCues`."""
    uses = np.sort(np.concatenate([key << SENTENCE_BITS | sentence for sentence, key in cues]))
    uses = uses[np.diff(uses, prepend=-1) > 0]
    keys = uses >> SENTENCE_BITS
    is_new = np.diff(keys, prepend=-1) > 0
    return keys[is_new], uses & MOST_SENTENCES - 1, is_new.cumsum() - 1


finder_for = cache(CueFinder)


def _tokens(text: str) -> list[str]:
    bare = _NUMBER.sub("0", _QUOTATION.sub(_stand_in, text.lower())).replace("'", "").replace("’", "")
    return (_PLAIN_TOKEN if is_plain(bare) else _TOKEN).findall(bare)


def _stand_in(quotation: re.Match[str]) -> str:
    return " _quotation " if len(quotation[0]) > (10 if HAS_UNSPACED.search(quotation[0]) else 30) else " _term "
