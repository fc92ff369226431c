"""Each quick way gives what the plain way would."""

import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
import tiktoken
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SAMPLES

from compactor import tokens
from compactor.cli.help import GroupedHelp
from compactor.cli.options import app
from compactor.patterns import inside_any
from compactor.text.cue_finding import MOST_SENTENCES, finder_for
from compactor.text.numbering import DASH, WORD_BITS, Numbering, PhraseIndex, key_of
from compactor.text.walker import LONGEST_STATEMENT
from compactor.text.wording import LONGEST_LEAD_IN
from compactor.text.words import is_plain, words

PIECES = ["\n", "\r", " ", "\t", "/", ".", "**#", "User: ", "Assistant: ", "'s", "12", "Ab", "é", "中", "\ud800"]


@pytest.fixture(scope="module")
def reference():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIKTOKEN_CACHE_DIR", str(tokens.vocabulary_path().parent))
        return tiktoken.get_encoding("o200k_base")


@settings(deadline=None)
@given(text=st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_counts_are_those_of_tiktokens_own_encoding(reference, text):
    assert tokens.count_tokens(text) == len(reference.encode_ordinary(text))


def test_tokens_have_the_numbers_of_tiktokens_own_encoding(reference):
    text = "".join(path.read_text(encoding="utf-8") for path in SAMPLES.glob("*.json*"))
    assert tokens.encoding().encode_ordinary(text) == reference.encode_ordinary(text)


def test_no_mark_of_plain_text_is_part_of_a_word():
    marks = "".join(filter(is_plain, map(chr, range(128, sys.maxunicode))))
    assert not re.search(r"\w", marks)
    text = " ".join(f"A{mark}b" for mark in marks)
    assert [*words(text), "é"] == words(text + " é")


@settings(deadline=None)
@given(st.lists(st.text("ek.-(", min_size=1, max_size=4), min_size=1), st.text("ek.-("))
def test_needles_are_found_by_their_rarest_character(needles, text):
    assert bool(inside_any(needles).search(text)) == any(needle in text for needle in needles)


def test_phrases_are_found_by_their_numbers():
    index = PhraseIndex(["b", "a b", f"a {DASH}", "a b c", "b c a b"])
    numbering = Numbering()
    phrases = [["b"], ["a", "b"], ["a", DASH], ["a", "b", "c"], ["b", "c", "a"], ["a", "other"]]
    keys = np.array([key_of(*numbering.of(phrase)) for phrase in phrases])
    assert numbering.spelt(keys) == list(map(" ".join, phrases))
    assert index.places_of(keys, numbering).tolist() == [0, 1, 2, 3, -1, -1]


def test_every_option_is_read_as_typer_reads_it(monkeypatch):
    monkeypatch.setenv("COMPACT_WINDOW", "8000")
    command = typer.main.get_command(app)
    options = [param for param in command.params if param.param_type_name == "option" and not param.callback]
    for arguments in ([], ["a", "-", "b"], *([option.opts[0], "7", option.opts[0], "08"] for option in options)):
        quick = command.make_context("compact", list(arguments))
        with monkeypatch.context() as patch:
            patch.setattr(type(command), "parse_args", GroupedHelp.parse_args)
            checked = command.make_context("compact", list(arguments))
        assert quick.params == checked.params | {"version": False}


@pytest.mark.parametrize("sentence", ["The importer retries 1,250 times.\n", "导入程序会重试，然后停止。"])
def test_a_text_that_is_counted_in_slices_has_tiktokens_own_count(reference, monkeypatch, sentence):
    text = sentence * 300
    for size in range(50, 60):
        monkeypatch.setattr(tokens, "SLICE", size)
        assert tokens.count_tokens(text) == len(reference.encode_ordinary(text))


def test_threads_that_start_together_load_the_vocabulary_once(monkeypatch):
    loads, together = [], threading.Barrier(4)
    vocabulary = tokens._vocabulary
    monkeypatch.setattr(tokens, "_vocabulary", lambda: loads.append(1) or vocabulary())
    tokens._loaded_encoding.cache_clear()

    def load(_):
        together.wait()
        return tokens.encoding()

    with ThreadPoolExecutor(together.parties) as pool:
        assert len(set(pool.map(load, range(together.parties)))) == len(loads) == 1


def test_a_batch_of_the_longest_sentences_does_not_run_out_of_word_numbers():
    letters = [letter for letter in map(chr, range(256, 0x32000)) if letter.isalpha() and letter == letter.lower()]
    # Each word opens a clause, which takes a second number.
    text = ",".join([*letters, *map("".join, pairwise(letters))])
    length = LONGEST_STATEMENT + LONGEST_LEAD_IN
    sentences = [text[place * length : (place + 1) * length] for place in range(MOST_SENTENCES)]
    assert len(finder_for("en").find(sentences).numbering.numbers) <= 1 << WORD_BITS
