"""Cut a sentence into clauses and drop its filler, where what is left stays readable and true."""

import re
from functools import cache

from compactor.text.languages import Lexicon, any_of
from compactor.text.sentences import is_inside_aside
from compactor.text.words import UNSPACED
from compactor.text.words import words as words_of

# A clause shorter than this is not worth the mark that its cut would cost.
SHORTEST_CLAUSE = 24
LONGEST_PLEASANTRY = 30
SHORT_SENTENCE = 5
SHORTEST_UNSPACED_CLAUSE = 3


class Trimmer:
    def __init__(self, lexicon: Lexicon, names: tuple[str, ...]) -> None:
        self.lexicon = lexicon
        phrases = lexicon.phrases
        called = rf"(?:,? {any_of(names)})?" if names else ""
        openers = [*phrases("openers"), *names]

        def opening(fillers: list[str]) -> re.Pattern[str]:
            set_off = rf"{any_of(fillers)}{called}(?:[,!.]+ +| +[-–—] +|[，、！。]+)"
            return re.compile(rf"(?:{set_off}|{any_of(phrases('preambles'))},? *)+(?=[^\s，。])", re.IGNORECASE)

        self._pleasantry = re.compile(rf"(?:{any_of(openers)}[,!.，、！。 ]*){{1,4}}", re.IGNORECASE)
        cues = openers + [
            cue for name in ("assents", "refusals", "preambles", "pronouns", "contrasts") for cue in phrases(name)
        ]
        self._first_words = frozenset(word for cue in cues for word in words_of(cue)[:1])
        self._opening = opening(openers + phrases("assents"))
        self._opening_of_answer = opening(openers)
        self._intensifiers = frozenset(phrases("intensifiers"))
        self._intensifier = re.compile(rf"(?<=[^\W\d] ){any_of(self._intensifiers)} (?=[^\W\d])")
        self._names = frozenset(name.lower() for name in names)
        self._vocative = re.compile(rf", {any_of(names)}(?=[.!?]|$)")
        free, bound = any_of(phrases("free_joiners")), any_of(phrases("bound_joiners"))
        self._boundary = re.compile(
            rf"[,;，；、–—-](?:(?<=,) (?=(?P<free>{free})|{bound})|(?<=;) |(?<= [-–—]) |(?<=[，；])(?=[{UNSPACED}]))"
            rf"(?!{any_of(phrases('contrasts'))})",
            re.IGNORECASE,
        )
        self._own_subject = re.compile(any_of(phrases("first_person")), re.IGNORECASE)
        self._objects = frozenset(phrases("object_pronouns"))
        self._pronoun = re.compile(any_of(phrases("pronouns")), re.IGNORECASE)
        self.reply = re.compile(any_of(phrases("assents") + phrases("refusals")), re.IGNORECASE)
        self.choice = re.compile(rf"(?<![a-z]){any_of(phrases('choices'))}", re.IGNORECASE)
        self._subordinate = re.compile(any_of(phrases("subordinators")), re.IGNORECASE)

    def may_open_with_cue(self, words: list[str]) -> bool:
        """A quick test that spares most sentences the regexes."""
        return bool(words) and (words[0] in self._first_words or not words[0].isascii())

    def leans_back(self, sentence: str, words: list[str]) -> bool:
        """Whether it opens with a pronoun, or is so short that a pronoun further in is its whole point."""
        if len(words) <= SHORT_SENTENCE and not self._objects.isdisjoint(words):
            return True
        return self.may_open_with_cue(words) and self._pronoun.match(sentence) is not None

    def trim(self, sentence: str, words: list[str], *, is_answer: bool) -> str:
        """Empty if the sentence is only a greeting or thanks. An answer keeps its "yes"."""
        if len(sentence) < LONGEST_PLEASANTRY and self._pleasantry.fullmatch(sentence):
            return ""
        pattern = self._opening_of_answer if is_answer or len(words) <= SHORT_SENTENCE else self._opening
        if self.may_open_with_cue(words) and (opening := pattern.match(sentence)):
            rest = sentence[opening.end() :]
            if rest.isascii() and rest[:-1].isalpha():
                # "Thanks, Ana." must not become "Ana."
                return sentence
            is_plain_word = (word := rest.partition(" ")[0].rstrip(",")).replace("'", "").isalpha() and word.islower()
            sentence = rest[0].upper() + rest[1:] if is_plain_word and sentence[0].isupper() else rest
        if "`" in sentence or '"' in sentence:
            return sentence
        if not self._intensifiers.isdisjoint(words) and not self.lexicon.negations.found_in(sentence, words):
            sentence = self._intensifier.sub(_unless_after_article, sentence)
        if not self._names.isdisjoint(words):
            sentence = self._vocative.sub("", sentence)
        return sentence

    def clauses(self, sentence: str, words: list[str]) -> list[tuple[str, bool]]:
        """Each clause with the space after it, and whether it can stand without the one before."""
        found: list[tuple[str, bool]] = []
        start, is_free = 0, True
        shortest = SHORTEST_UNSPACED_CLAUSE if "，" in sentence else SHORTEST_CLAUSE
        for boundary in self._boundary.finditer(sentence, shortest):
            end = boundary.end()
            if min(end - start, len(sentence) - end) < shortest or is_inside_aside(sentence[start:end]):
                continue
            if not found and self.lexicon.conditions.found_in(sentence, words):
                break
            if boundary[0] == ", " and not boundary["free"] and self._is_unfinished(sentence[start : end - 2]):
                continue
            found.append((sentence[start:end], is_free))
            start, is_free = (
                end,
                bool(boundary["free"] or (boundary[0] != ", " and self._own_subject.match(sentence, end))),
            )
        return [*found, (sentence[start:], is_free)]

    def _is_unfinished(self, clause: str) -> bool:
        """In the middle of a list, or before the main clause."""
        return ", " in clause or bool(self._subordinate.match(clause))


def _unless_after_article(match: re.Match[str]) -> str:
    # "an incredibly good" would become "an good".
    return match[0] if match.string.endswith((" a ", " an "), 0, match.start()) else ""


@cache
def trimmer(lexicon: Lexicon, names: tuple[str, ...]) -> Trimmer:
    return Trimmer(lexicon, names)
