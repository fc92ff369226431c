"""The cue words of each language, which are data in `cues/`. A language with no file is still summarised."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from compactor.text.words import HAS_UNSPACED, words

CUES = Path(__file__).parent / "cues"
ENGLISH = "en"


@cache
def cue_file(name: str) -> dict[str, Any]:
    return tomllib.loads((CUES / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _signs() -> list[tuple[str, frozenset[str], re.Pattern[str] | None]]:
    return [
        (code, frozenset(signs.get("words", "").split()), re.compile(signs["letters"]) if "letters" in signs else None)
        for code, signs in cue_file("languages").items()
    ]


def languages_of(text: str) -> tuple[str, ...]:
    """The languages with cues that the text is in, likeliest first. English if there is no sign of any."""
    found = words(text)
    scores = {}
    for code, common, letters in _signs():
        scores[code] = sum(map(common.__contains__, found)) if common else 0
        if letters and not text.isascii():
            scores[code] += len(letters.findall(text))
    best = max(scores.values())
    if scores["ja"]:
        # Japanese is written with Chinese characters too.
        scores["ja"] += scores.pop("zh")
    likely = [code for code, score in scores.items() if score and score * 3 > best]
    return tuple(sorted(likely, key=lambda code: -scores[code])) or (ENGLISH,)


def any_of(phrases: Iterable[str]) -> str:
    """A regex for any of the phrases, as whole words where the script has spaces."""
    ordered = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    spaced = "|".join(re.escape(p).replace("'", "['’]") for p in ordered if not HAS_UNSPACED.search(p))
    unspaced = [re.escape(phrase) for phrase in ordered if HAS_UNSPACED.search(phrase)]
    return f"(?:{'|'.join([*unspaced, *([f'(?:{spaced})' + _WORD_END] if spaced else [])]) or '(?!)'})"


_WORD_END = r"(?![\w'’-])"


@dataclass(frozen=True)
class WordList:
    """Words to look for among a text's words, or inside it where the script has no spaces."""

    spaced: frozenset[str]
    unspaced: re.Pattern[str] | None

    def found_in(self, text: str, text_words: Iterable[str]) -> bool:
        return not self.spaced.isdisjoint(text_words) or bool(self.unspaced and self.unspaced.search(text))


class Lexicon:
    """The cues of some languages together."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self._files = [cue_file(code)["words"] for code in languages]
        self.common = frozenset(self.phrases("common"))
        self.negations = self.word_list("negations")
        self.conditions = self.word_list("conditions")
        self.changes = self.word_list("changes")

    def phrases(self, name: str) -> list[str]:
        return [phrase for file in self._files for part in file.get(name, "").split(",") if (phrase := part.strip())]

    def word_list(self, name: str) -> WordList:
        phrases = self.phrases(name)
        unspaced = [phrase for phrase in phrases if HAS_UNSPACED.search(phrase)]
        return WordList(frozenset(phrases), re.compile(any_of(unspaced)) if unspaced else None)


@cache
def lexicon(languages: tuple[str, ...]) -> Lexicon:
    return Lexicon(languages)
