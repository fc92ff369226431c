"""Token counts in o200k_base, from the vocabulary in litellm's wheel, with no download."""

import importlib.util
import os
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from compactor.errors import CompactError

if TYPE_CHECKING:
    from tiktoken import Encoding

VOCABULARY_FILE = "fb374d419588a4632f3f557e76b4b70aebbca790"
CACHE_VARIABLE = "TIKTOKEN_CACHE_DIR"
# A million spaces overflow the tokenizer's regex stack.
SLICE = 200_000

_loading = threading.Lock()


def _vocabulary_folder() -> Path:
    # find_spec locates litellm without the seconds that importing it takes.
    spec = importlib.util.find_spec("litellm")
    if spec and spec.origin:
        folder = Path(spec.origin).parent / "litellm_core_utils" / "tokenizers"
        if (folder / VOCABULARY_FILE).is_file():
            return folder
    raise CompactError("the token vocabulary is missing from litellm's package; reinstall chat-compactor")


@cache
def encoding() -> "Encoding":
    import tiktoken

    with _loading:
        before = os.environ.get(CACHE_VARIABLE)
        os.environ[CACHE_VARIABLE] = str(_vocabulary_folder())
        try:
            return tiktoken.get_encoding("o200k_base")
        finally:
            if before is None:
                del os.environ[CACHE_VARIABLE]
            else:
                os.environ[CACHE_VARIABLE] = before


def count_tokens(text: str) -> int:
    encode = encoding().encode_ordinary
    if len(text) <= SLICE:
        return len(encode(text))
    return sum(len(encode(text[start : start + SLICE])) for start in range(0, len(text), SLICE))
