"""Words, in scripts with or without spaces."""

import re
import string
from functools import lru_cache

# Chinese, Japanese, Thai, Lao, Burmese and Khmer.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
HAS_UNSPACED = re.compile(f"[{UNSPACED}]")

_PUNCTUATION = string.punctuation.replace("_", "").replace("'", "")
_ASCII_FOLD = bytes.maketrans(
    (string.ascii_uppercase + _PUNCTUATION).encode(), (string.ascii_lowercase + " " * len(_PUNCTUATION)).encode()
)
# Listing what is not a word keeps the vowel signs of Indic scripts, which \w would split at.
_NOT_WORD = (
    re.escape(_PUNCTUATION)
    + r"\s¡-¿।॥\u2000-\u2bff\u3000-\u303f\ufe00-\ufe0f\uff00-\uff0f\uff1a-\uff20\uff5e\U0001f000-\U0001faff"
)
_SPACED_WORD = re.compile(f"[^{_NOT_WORD}{UNSPACED}]+")
_WORD_OR_CHARACTER = re.compile(f"([{UNSPACED}])|([^{_NOT_WORD}{UNSPACED}]+)|[^ ]| (?=[{UNSPACED}])(?<!\\d )")


_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|(?<!s)s)$")
STEM_LETTERS = 5


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The start that a word's forms share. No stemmer covers every language, but most inflect at a word's end."""
    word = word.removesuffix("'s") or word
    return _ENDING.sub("", word)[:STEM_LETTERS] if word.isalpha() else word


def words(text: str) -> list[str]:
    """Lower-case words, in order. Where a script has no spaces, each character and its neighbour stand for one."""
    if text.isascii():
        return text.encode().translate(_ASCII_FOLD).decode().split()
    text = text.lower().replace("’", "'")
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
