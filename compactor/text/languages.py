"""The cue words of each language, which are data in `cues/`. A language with no file is still summarised."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import Any

from compactor.patterns import lazy_pattern
from compactor.text.words import HAS_UNSPACED, is_plain, stem, words

CUES = Path(__file__).parent / "cues"
ENGLISH = "en"


@cache
def cue_file(name: str) -> dict[str, Any]:
    return tomllib.loads((CUES / f"{name}.toml").read_text(encoding="utf-8"))


def split_list(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(","))))


@cache
def _signs() -> list[tuple[str, frozenset[str], re.Pattern[str] | None]]:
    return [
        (
            code,
            frozenset(signs.get("words", "").split()),
            lazy_pattern(signs["letters"]) if "letters" in signs else None,
        )
        for code, signs in cue_file("languages").items()
    ]


@cache
def _foreign_words() -> frozenset[str]:
    signs = {code: common for code, common, _ in _signs()}
    return frozenset().union(*signs.values()) - signs[ENGLISH]


def languages_of(text: str, default: str = ENGLISH) -> tuple[str, ...]:
    """The languages with cues that the text is in, likeliest first."""
    found, has_letters = words(text), not is_plain(text)
    if default == ENGLISH and not has_letters and _foreign_words().isdisjoint(found):
        return (ENGLISH,)
    scores = {}
    for code, common, letters in _signs():
        scores[code] = sum(map(common.__contains__, found)) if common else 0
        if letters and has_letters:
            scores[code] += len(letters.findall(text))
    if scores["ja"]:
        # Japanese is written with Chinese characters too.
        scores["ja"] += scores.pop("zh")
    best = max(scores.values())
    likely = [code for code, score in scores.items() if score and score * 2 > best]
    return tuple(sorted(likely, key=lambda code: (-scores[code], code != default))) or (default,)


def any_of(phrases: Iterable[str]) -> str:
    """A regex for any of the phrases, as whole words where the script has spaces."""
    ordered = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    spaced = _by_first_letter(filterfalse(HAS_UNSPACED.search, ordered)).replace("'", "['’]")
    unspaced = [re.escape(phrase) for phrase in ordered if HAS_UNSPACED.search(phrase)]
    return f"(?:{'|'.join([*unspaced, *([f'(?:{spaced})' + _WORD_END] if spaced else [])]) or '(?!)'})"


def _by_first_letter(phrases: Iterable[str]) -> str:
    """The regex engine tries alternatives one by one, so each first letter is asked for only once."""
    rests = defaultdict(list)
    for phrase in phrases:
        rests[phrase[:1]].append(re.escape(phrase[1:]))
    return "|".join(f"{re.escape(first)}(?:{'|'.join(own)})" for first, own in rests.items())


_WORD_END = r"(?![\w'’-])"


@dataclass(frozen=True)
class WordList:
    """Words to look for among a text's words, or inside it where the script has no spaces."""

    spaced: frozenset[str]
    unspaced: re.Pattern[str] | None

    def found_in(self, text: str, text_words: Iterable[str]) -> bool:
        if not self.spaced.isdisjoint(text_words):
            return True
        return self.unspaced is not None and not text.isascii() and self.unspaced.search(text) is not None


@dataclass(frozen=True)
class Phrases:
    """Phrases to look for in a text, or at its start. Their first words spare most texts the regex."""

    first_words: frozenset[str]
    pattern: re.Pattern[str]

    def opens(self, text: str, text_words: list[str]) -> bool:
        if text_words and (first := text_words[0]) not in self.first_words and first.isascii():
            return False
        return self.pattern.match(text) is not None

    def found_in(self, text: str, text_words: list[str]) -> bool:
        is_likely = not (self.first_words.isdisjoint(text_words) and is_plain(text))
        return is_likely and self.pattern.search(text) is not None


class Lexicon:
    """The cues of some languages together. `cues/en.toml` explains each list."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self.main_language = languages[0]
        self._files = [cue_file(code)["words"] for code in languages]
        self.common = frozenset(self.phrases("common"))
        filler = [*filter(HAS_UNSPACED.search, self.phrases("vague")), *"".join(self.phrases("common_characters"))]
        self.unspaced_filler = lazy_pattern(any_of(filler)) if filler else None
        self.vague = frozenset(self.phrases("vague"))
        self.empty = self.common | self.vague
        self.negations = self.word_list("negations")
        self.conditions = self.word_list("conditions")
        self.changes = self.word_list("changes")
        self.qualifiers = self.word_list("negations", "conditions")
        self.governors = self.word_list("negations", "conditions", "changes", "contrasts", "doubts")
        self.unsplittable = self.word_list("negations", "conditions", "contrasts", "doubts")
        self.pending = self.word_list("pending")
        self.for_now = lazy_pattern(rf"(?<![a-zà-ÿа-я]){any_of(self.phrases('for_now'))}", re.IGNORECASE)
        self.refers_back = self.word_list("refers_back")
        self.not_topics = self.empty.union(self.changes.spaced, self.qualifiers.spaced, self.phrases("setters"))
        self.no_subject = self.not_topics.union(*map(self.phrases, ("choices", "ordinals", "assents", "refusals")))
        self.pleasantry = lazy_pattern(rf"(?:{any_of(self.phrases('openers'))}[,!.，、！。 ]*){{1,4}}", re.IGNORECASE)
        self.findings = self.phrase_list("findings")
        self.pronoun = self.phrase_list("pronouns")
        self.contrast = self.phrase_list("contrasts")
        self.reply = self.phrase_list("assents", "refusals")

    def telling(self, text: str, found: list[str]) -> list[str]:
        """A text's words. Without spaces, filler goes first, or the pairs that straddle it would pass for words."""
        if self.unspaced_filler and not text.isascii() and HAS_UNSPACED.search(text):
            return words(self.unspaced_filler.sub(" ", text))
        return found

    def stems(self, found: Iterable[str]) -> frozenset[str]:
        """Of the words that carry meaning."""
        return frozenset(map(stem, filterfalse(self.common.__contains__, found)))

    def phrase_list(self, *names: str) -> Phrases:
        phrases = [phrase for name in names for phrase in self.phrases(name)]
        first_words = frozenset(word for phrase in phrases for word in words(phrase)[:1])
        return Phrases(first_words, lazy_pattern(any_of(phrases), re.IGNORECASE))

    def phrases(self, name: str) -> list[str]:
        return [phrase for file in self._files for phrase in split_list(file.get(name, ""))]

    def word_list(self, *names: str) -> WordList:
        phrases = [phrase for name in names for phrase in self.phrases(name)]
        unspaced = [phrase for phrase in phrases if HAS_UNSPACED.search(phrase)]
        return WordList(frozenset(phrases), lazy_pattern(any_of(unspaced)) if unspaced else None)


@cache
def lexicon(languages: tuple[str, ...]) -> Lexicon:
    return Lexicon(languages)


def lexicon_for(texts: list[str]) -> Lexicon:
    """The cues for a chat, judged from a sample. English is always among them: people mix it into any language."""
    sample = " ".join(text[:200] for text in texts[:: len(texts) // 40 + 1])
    main, *others = languages_of(sample)
    return lexicon((main, *sorted({ENGLISH, *others} - {main})))
