"""What each word and each statement is worth."""

import math
import re
from collections import Counter
from functools import lru_cache
from itertools import chain

from compactor.chat import Message
from compactor.offline.statement import Statement
from compactor.summary.protocol import Brief
from compactor.text.languages import Lexicon
from compactor.text.words import words
from compactor.tokens import encoding

USER = 3.0
ANSWER = 1.0
NARRATION = 0.6
BLOCKS = {"code": 0.5, "log": 0.4, "quote": 0.5, "table": 0.9}

_ERROR = re.compile(r"(?i:error|exception|fatal|panic|fail|denied|refused|timed? ?out)|^\s*[$❯➜] ")


@lru_cache(maxsize=200_000)
def rarity(word: str) -> float:
    """From 0 to 1. The tokenizer numbers its tokens from common to rare, in every language."""
    ids = encoding().encode_ordinary(" " + word[:40])
    if len(ids) > 1:
        return 1.0
    return max(0.05, min(1.0, math.log(ids[0] / 250) / math.log(200_000 / 250))) ** 2


def word_values(statements: list[Statement], lexicon: Lexicon, known: str) -> dict[str, float]:
    counts = Counter(chain.from_iterable(statement.words for statement in statements))
    said = lexicon.common.union(words(known))
    return {word: rarity(word) * (0.02 if word in said else 1) for word in counts}


def weigh(statements: list[Statement], brief: Brief, lexicon: Lexicon) -> None:
    messages = brief.messages
    weights = [_message_weight(message) for message in messages]
    for statement in statements:
        weight = weights[statement.message]
        if statement.block:
            weight = min(weight, 1.5) * BLOCKS[statement.block.kind]
        statement.weight *= weight


def _message_weight(message: Message) -> float:
    return USER if message.role == "user" else NARRATION if message.calls else ANSWER
