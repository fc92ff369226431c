"""Words, in scripts with or without spaces."""

import re
import string
from functools import lru_cache

from compactor.patterns import lazy_pattern

# Chinese, Japanese, Thai, Lao, Burmese and Khmer.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
HAS_UNSPACED = re.compile(f"[{UNSPACED}]")

_PUNCTUATION = string.punctuation.replace("_", "").replace("'", "")
_ASCII = bytes(range(128))
_ASCII_FOLD = bytes.maketrans(
    (string.ascii_uppercase + _PUNCTUATION).encode(), (string.ascii_lowercase + " " * len(_PUNCTUATION)).encode()
)
# Listing what is not a word keeps the vowel signs of Indic scripts, which \w would split at.
_NOT_WORD = (
    re.escape(_PUNCTUATION)
    + r"\s¡-¿।॥\u2000-\u2bff\u3000-\u303f\ufe00-\ufe0f\uff00-\uff0f\uff1a-\uff20\uff5e\U0001f000-\U0001faff"
)
_MARKS = r"\u2000-\u206f\u2190-\u245f\u2500-\u2775\u2794-\u27bf\ufe0f\U0001f300-\U0001faff"
_ONLY_MARKS = re.compile(f"[{_MARKS}]*").fullmatch
_SPACED_WORD = lazy_pattern(f"[^{_NOT_WORD}{UNSPACED}]+")
_WORD_OR_CHARACTER = lazy_pattern(f"([{UNSPACED}])|([^{_NOT_WORD}{UNSPACED}]+)|[^ ]| (?=[{UNSPACED}])(?<!\\d )")


_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|(?<!s)s)$")
STEM_LETTERS = 5


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The start that a word's forms share. No stemmer covers every language, but most inflect at a word's end."""
    word = word.removesuffix("'s") or word
    return _ENDING.sub("", word)[:STEM_LETTERS] if word.isalpha() else word


def _beyond_ascii(text: str) -> str:
    return text.encode(errors="surrogatepass").translate(None, _ASCII).decode(errors="replace")


def is_plain(text: str) -> bool:
    """Whether it is ASCII, but for dashes, curly quotes, arrows, emoji and the like. Such text has quicker ways."""
    return text.isascii() or bool(_ONLY_MARKS(_beyond_ascii(text)))


def words(text: str) -> list[str]:
    """Lower-case words, in order. Where a script has no spaces, each character and its neighbour stand for one."""
    if text.isascii() or is_plain(text := text.replace("’", "'")):
        return text.encode("ascii", "replace").translate(_ASCII_FOLD).decode().split()
    text = text.lower()
    if not HAS_UNSPACED.search(text):
        return _SPACED_WORD.findall(text)
    found = []
    last_character = last_word = ""
    for character, word in _WORD_OR_CHARACTER.findall(text):
        if (character and (last_character or last_word.isdigit())) or (last_character and word.isdigit()):
            found.append(last_character + last_word + character + word)
        if word:
            found.append(word)
        last_character, last_word = character, word
    return found
