"""Where a multilingual sentence model places each word of the tokenizer's vocabulary. Only the fitting uses it.

What is learnt about one word then holds for words like it, in any language.
"""

from functools import cache
from pathlib import Path

import numpy as np
import torch

from compactor.text.words import HAS_UNSPACED
from compactor.tokens import encoding

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
KEPT = Path(__file__).parents[1] / "build" / "word_meanings.npy"
DIMENSIONS, BATCH = 128, 512


@cache
def word_meanings() -> np.ndarray:
    """A row for each token, of zeros unless a word can start with it."""
    if not KEPT.exists():
        texts = [token.decode(errors="replace") for token in map(_bytes_of, range(encoding().n_vocab))]
        tokens = [token for token, text in enumerate(texts) if _starts_word(text)]
        meanings = np.zeros((len(texts), DIMENSIONS), np.float16)
        meanings[tokens] = _whitened(_embedded([texts[token].strip() for token in tokens]))
        KEPT.parent.mkdir(exist_ok=True)
        np.save(KEPT, meanings)
    return np.load(KEPT).astype(np.float32)


def _bytes_of(token: int) -> bytes:
    return encoding().decode_single_token_bytes(token)


def _starts_word(text: str) -> bool:
    if HAS_UNSPACED.match(text):
        return len(text) <= 2
    return text[0] == " " and text == text.lower() and text[1:].replace("'", "").isalpha()


def _embedded(words: list[str]) -> np.ndarray:
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)
    pieces = tokenizer(words)["input_ids"]
    lengths = np.array(list(map(len, pieces)))
    found = np.zeros((len(words), model.config.hidden_size), np.float32)
    with torch.no_grad():
        # Words of one length go together, so that none is padded.
        for length in np.unique(lengths):
            places = np.flatnonzero(lengths == length)
            for batch in np.array_split(places, len(places) // BATCH + 1):
                found[batch] = model(torch.tensor([pieces[place] for place in batch])).last_hidden_state.mean(dim=1)
    return found


def _whitened(vectors: np.ndarray) -> np.ndarray:
    centred = vectors - vectors.mean(axis=0)
    main = centred @ np.linalg.eigh(centred.T @ centred)[1][:, : -DIMENSIONS - 1 : -1]
    return main / main.std(axis=0)
