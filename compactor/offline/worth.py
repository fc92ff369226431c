"""How likely it is that a later reader needs each statement: a small network over its signals, words and neighbours.

The fitting runs these same functions on PyTorch's tensors, so they use only what those share with NumPy's arrays.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from compactor.fitted import Floats, Ints, read_array, read_table
from compactor.offline.columns import Columns, Span
from compactor.offline.echoes import Echoes
from compactor.offline.signals import SIGNALS, signal_matrix

# The words' vectors are stored as whole multiples of this.
WORD_UNIT = 1 / 40
# Added to a statement's number of words, so that a short one does not shout.
SHORT = 4


class Network(NamedTuple):
    """In `fitted/worth.tsv`, each row is named for its signal, or for its part and its place in it."""

    # The first layer reads the statement alone.
    signals: Floats
    words: Floats
    opening: Floats
    first_bias: Floats
    # What it tells the statements around it.
    gist: Floats
    # The second layer reads that, and their gists.
    own: Floats
    before: Floats
    after: Floats
    parent: Floats
    message: Floats
    request: Floats
    exchange: Floats
    second_bias: Floats
    output: Floats


class Inputs(NamedTuple):
    signals: Floats
    # The token of each word. One more ends the list, so that a span with no words has a start.
    tokens: Ints
    words: Span
    before: Ints
    after: Ints
    parent: Ints
    message: Span
    request: Span
    exchange: Span


def inputs_of(columns: Columns, echoes: Echoes) -> Inputs:
    vocabulary, index = columns.vocabulary, columns.index
    ends = vocabulary.lengths.cumsum()
    exchange = columns.own_exchange
    request = Span(exchange.start, exchange.start + columns.total(columns.exchange, columns.is_users).astype(np.int64))
    return Inputs(
        signal_matrix(columns, echoes),
        np.append(vocabulary.tokens[vocabulary.word], 0),
        Span(ends - vocabulary.lengths, ends),
        (index - 1).clip(0),
        (index + 1).clip(0, index[-1]),
        columns.parent,
        columns.own_turn,
        request,
        exchange,
    )


def predict(inputs: Inputs) -> Floats:
    """From 0 to 1, for each statement."""
    rows, weights = read_table("worth")
    network = Network(*(weights[part] for part in _parts(tuple(rows))))
    vectors = read_array("words")[inputs.tokens] * WORD_UNIT
    odds = second_layer(network, inputs, first_layer(network, inputs, vectors))
    # Rounded, so that the last bits of a machine's arithmetic decide nothing.
    worth: Floats = (1 / (1 + np.exp(-odds.clip(-9, 9)))).round(3)
    return worth


@cache
def _parts(names: tuple[str, ...]) -> list[Ints]:
    """Which of the table's rows make up each part of the network."""
    parts = ([name.startswith(f"<{part} ") for name in names] for part in Network._fields[1:])
    return [np.array([names.index(name) for name in SIGNALS]), *map(np.flatnonzero, parts)]


def first_layer(network: Network, inputs: Inputs, vectors: Floats) -> Floats:
    """`vectors` has a row for each of the tokens."""
    counts = (inputs.words.end - inputs.words.start)[:, None]
    words, opening = _sums(vectors, inputs.words) / (counts + SHORT) ** 0.5, vectors[inputs.words.start] * (counts > 0)
    total = inputs.signals @ network.signals + words @ network.words + opening @ network.opening + network.first_bias
    first: Floats = total.clip(0)
    return first


def second_layer(network: Network, inputs: Inputs, first: Floats) -> Floats:
    """In log-odds."""
    gist = first @ network.gist.T
    total = first @ network.own + network.second_bias
    total += gist[inputs.before] @ network.before
    total += gist[inputs.after] @ network.after
    total += (gist[inputs.parent] * (inputs.parent >= 0)[:, None]) @ network.parent
    total += _means(gist, inputs.message) @ network.message
    total += _means(gist, inputs.request) @ network.request
    total += _means(gist, inputs.exchange) @ network.exchange
    odds: Floats = total.clip(0) @ network.output[0]
    return odds


def _sums(rows: Floats, span: Span) -> Floats:
    running = rows.cumsum(0)
    sums: Floats = (running[span.end - 1] - running[span.start] + rows[span.start]) * (span.end > span.start)[:, None]
    return sums


def _means(rows: Floats, span: Span) -> Floats:
    means: Floats = _sums(rows, span) / (span.end - span.start).clip(1)[:, None]
    return means
