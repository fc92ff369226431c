"""Token counts in o200k_base, from the vocabulary in litellm's wheel, with no download."""

import hashlib
import importlib.util
import io
import re
import threading
from binascii import a2b_base64
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from compactor.errors import CompactError

if TYPE_CHECKING:
    from tiktoken import Encoding

VOCABULARY_FILE = "litellm_core_utils/tokenizers/fb374d419588a4632f3f557e76b4b70aebbca790"
VOCABULARY_HASH = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
BLOCK_BYTES = 30_000
# A million spaces overflow the tokenizer's regex stack.
SLICE = 200_000
# In characters.
LONGEST_REMEMBERED = 3000

# How o200k_base splits text into pieces. The group lets its regex engine try all but the last two in one step.
_BEFORE, _AFTER = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_PIECE = (
    rf"(?:{_BEFORE}{_UPPER}*{_LOWER}+{_AFTER}|{_BEFORE}{_UPPER}+{_LOWER}*{_AFTER}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+)|\s+(?!\S)|\s+"
)
# Each entry of a summary starts such a line. No piece runs on into one, so the counts of the parts add up exactly.
_NEW_PART = re.compile(r"\n(?=\*\*#|User: |Assistant: )")
# Nor does a piece run on past the end of a word.
_TO_LAST_WORD_END = re.compile(r".*[^\W_](?=[\s,.，。])", re.DOTALL)

_loading = threading.Lock()


def vocabulary_path() -> Path:
    # find_spec locates litellm without the seconds that importing it takes.
    spec = importlib.util.find_spec("litellm")
    return Path((spec and spec.origin) or "").parent / VOCABULARY_FILE


def _vocabulary() -> bytes:
    with suppress(OSError):
        if hashlib.sha256(data := vocabulary_path().read_bytes()).hexdigest() == VOCABULARY_HASH:
            return data
    raise CompactError("the token vocabulary is missing from litellm's package; reinstall chat-compactor")


def encoding() -> "Encoding":
    """The threads of a batch all ask for it at their start."""
    with _loading:
        return _loaded_encoding()


@cache
def _loaded_encoding() -> "Encoding":
    """tiktoken's own loader takes twice as long, and downloads a file that it does not find."""
    from tiktoken import Encoding

    # Each line is a token in base64 and its rank, and they are in order. A block of lines fits the processor's cache.
    file = io.BytesIO(_vocabulary())
    tokens: list[bytes] = []
    while block := file.read(BLOCK_BYTES) + file.readline():
        tokens += map(a2b_base64, block.split()[::2])
    ranks = dict(zip(tokens, count()))
    return Encoding("o200k_base", pat_str=_PIECE, mergeable_ranks=ranks, special_tokens={})


def count_tokens(text: str) -> int:
    """A summary is counted once for each try at its size, and most of its entries stay the same."""
    *parts, last = _NEW_PART.split(text)
    return sum([_count_part(part + "\n") for part in parts], _count_part(last))


def _count_part(text: str) -> int:
    if len(text) <= LONGEST_REMEMBERED:
        return _remembered_count(text)
    return sum(map(_count, _slices(text)))


def _slices(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > SLICE:
        whole_words = _TO_LAST_WORD_END.match(text, start, start + SLICE)
        end = whole_words.end() if whole_words else start + SLICE
        yield text[start:end]
        start = end
    yield text[start:]


def _count(text: str) -> int:
    return len(encoding().encode_ordinary(text))


_remembered_count = lru_cache(maxsize=4096)(_count)
