"""Fit the network that tells how likely a later reader is to need a statement."""

from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np
import torch
from labelled import LabelledChat
from tables import write_array, write_table
from torch.nn import Parameter, functional
from word_meanings import word_meanings

from compactor.offline.columns import Columns, Span
from compactor.offline.echoes import Echoes
from compactor.offline.signals import SIGNALS
from compactor.offline.worth import WORD_UNIT, Inputs, Network, first_layer, inputs_of, second_layer
from compactor.text.statement import Statement
from compactor.transcript import read_transcript
from compactor.transcript.trimming import trim_transcript

# What a statement is worth by its points and, in a real chat, by each of the editor's labels, which count a third.
POINTS = (0, 0.03, 0.12, 0.3, 0.6, 0.9)
LABELS = {"keep1": 0.3, "keep2": 0.6, "key": 0.7}
# At the same points, questions about a real chat need an answer, a finding or a decision more often than a request.
KINDS = {"r": 0.8, "q": 0.7, "a": 1.4, "f": 1.2, "d": 1.2, "s": 1.2}
MADE_UP_WEIGHT = 0.5
# Guessing each statement's kind as well teaches the network more about words than the points alone do.
KINDS_WEIGHT = 0.15
WORD_SIZE, UNITS, GIST = 8, 64, 12
# A word in this many chats gets weights of its own, beside those of its meaning. Others tell only what a chat is about.
OWN_FROM_CHATS = 50
PASSES, RATE, DECAY = 10, 0.006, 0.1
DROPPED_WORDS, DROPPED_SIGNALS, DROPPED_UNITS = 0.2, 0.08, 0.1
MEANING_SCALE, USUAL_STATEMENTS = 0.3, 250


@dataclass
class Example:
    """One chat, as the summariser sees it."""

    inputs: Inputs
    worth: np.ndarray
    kinds: np.ndarray
    is_made_up: bool

    @classmethod
    def of(cls, chat: LabelledChat) -> "Example":
        trim_transcript(transcript := read_transcript(chat.turns()), spared=())
        columns = Columns(transcript)
        worth = np.array([_worth(chat, statement) for statement in columns.statements])
        kinds = np.array([ascii_lowercase.index(chat.grade(s).kind.lower()) for s in columns.statements])
        return cls(inputs_of(columns, Echoes(columns)), worth, kinds, chat.language is not None)


def _worth(chat: LabelledChat, statement: Statement) -> float:
    if chat.share("rules", statement) > 0.3:
        return 1
    grade = chat.grade(statement)
    by_points = POINTS[grade.points]
    by_labels = sum(worth * chat.share(label, statement) for label, worth in LABELS.items())
    return by_points if chat.language else min(1, (2 * by_points + by_labels) / 3 * KINDS.get(grade.kind, 1))


class Learner(torch.nn.Module):
    def __init__(self, examples: list[Example]) -> None:
        super().__init__()
        self.meanings = torch.from_numpy(word_meanings()) * MEANING_SCALE
        chats = np.bincount(np.concatenate([np.unique(e.inputs.tokens) for e in examples]), None, len(self.meanings))
        is_known = chats >= OWN_FROM_CHATS
        self.own_row = torch.from_numpy(is_known.cumsum() * is_known)
        self.own = torch.nn.Embedding(is_known.sum() + 1, WORD_SIZE, padding_idx=0)
        self.own.weight.data *= 0.02
        self.by_meaning = torch.nn.Linear(self.meanings.shape[1], WORD_SIZE, bias=False)
        self.kinds = torch.nn.Linear(UNITS, len(ascii_lowercase))
        rows = (len(SIGNALS), WORD_SIZE, WORD_SIZE, 1, GIST, UNITS, *[GIST] * 6, 1, 1)
        self.parts = torch.nn.ParameterList(Parameter(torch.randn(size, UNITS) * 0.07) for size in rows)

    def vectors(self, tokens: torch.Tensor) -> torch.Tensor:
        distinct, places = tokens.unique(return_inverse=True)
        return (self.own(self.own_row[distinct]) + self.by_meaning(self.meanings[distinct]))[places]

    def loss(self, inputs: Inputs, worth: torch.Tensor, kinds: torch.Tensor) -> torch.Tensor:
        network = Network(*self.parts)
        vectors = self.vectors(inputs.tokens) * functional.dropout(torch.ones(len(inputs.tokens), 1), DROPPED_WORDS)
        first = first_layer(
            network, inputs._replace(signals=functional.dropout(inputs.signals, DROPPED_SIGNALS)), vectors
        )
        odds = second_layer(network, inputs, functional.dropout(first, DROPPED_UNITS))
        loss = functional.binary_cross_entropy_with_logits(odds, worth)
        loss += KINDS_WEIGHT * functional.cross_entropy(self.kinds(first), kinds)
        # A long chat counts for more, but not in full.
        return loss * (len(worth) / USUAL_STATEMENTS) ** 0.5


def fit_worth(examples: list[Example]) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    signals = np.vstack([example.inputs.signals for example in examples])
    mean, scale = signals.mean(axis=0), 1 / signals.std(axis=0)
    batches = [_as_tensors(example, mean, scale) for example in examples]
    learner = Learner(examples)
    optimiser = torch.optim.AdamW(learner.parameters(), weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, PASSES * len(batches), pct_start=0.15)
    for place in torch.cat([torch.randperm(len(batches)) for _ in range(PASSES)]):
        optimiser.zero_grad()
        (learner.loss(*batches[place]) * (MADE_UP_WEIGHT if examples[place].is_made_up else 1)).backward()
        optimiser.step()
        schedule.step()
    _write(learner.requires_grad_(False), mean, scale)


def _as_tensors(example: Example, mean: np.ndarray, scale: np.ndarray) -> tuple[Inputs, torch.Tensor, torch.Tensor]:
    inputs = example.inputs._replace(signals=((example.inputs.signals - mean) * scale).astype(np.float32))
    parts = (Span(*map(torch.tensor, part)) if isinstance(part, Span) else torch.tensor(part) for part in inputs)
    return Inputs(*parts), torch.tensor(example.worth).float(), torch.tensor(example.kinds)


def _write(learner: Learner, mean: np.ndarray, scale: np.ndarray) -> None:
    """The signals' weights are for their own scales."""
    network = Network(*(part.numpy().astype(float) for part in learner.parts))
    signals = network.signals * scale[:, None]
    parts = network._replace(first_bias=network.first_bias - mean @ signals)._asdict()
    rows = dict(zip(SIGNALS, signals, strict=True))
    rows |= {f"<{name} {place}>": row for name in Network._fields[1:] for place, row in enumerate(parts[name])}
    write_table("worth", {name: row.round(3) for name, row in rows.items()})
    vectors = learner.vectors(torch.arange(len(learner.meanings))).numpy()
    write_array("words", (vectors / WORD_UNIT).round().clip(-127, 127).astype(np.int8))
