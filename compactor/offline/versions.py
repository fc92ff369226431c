"""Find the drafts, plans and blocks of code that come again in a later version."""

from typing import NamedTuple

import numpy as np

from compactor.fitted import Floats
from compactor.offline.columns import Columns
from compactor.offline.echoes import Echoes
from compactor.offline.vocabulary import distinct

# A later version has this share of its pairs of words, and at least this many.
SAME_TEXT, LEAST_PAIRS = 0.33, 5
# In characters, for prose.
SHORTEST_DRAFT = 400


class Versions(NamedTuple):
    """For each statement, whether it is in such a text."""

    is_outdated: Floats
    is_latest: Floats


def versions_in(columns: Columns, echoes: Echoes) -> Versions:
    """A text is a block of code, or else the rest of an answer."""
    statements = columns.statements
    blocks: dict[object, int] = {None: 0}
    numbers = [blocks.setdefault(s.block if s.block and s.block.fence else None, len(blocks)) for s in statements]
    is_code = np.array(numbers) > 0
    texts, text = np.unique(columns.turn * len(blocks) + numbers, return_inverse=True)
    is_text = ~columns.is_users & (is_code | (columns.total(text, columns.length) >= SHORTEST_DRAFT))
    owner, pair = echoes.pair_owner, echoes.pair
    pair, user = distinct(pair[is_text[owner]], text[owner][is_text[owner]])
    # Each pair of words votes for the next text that has it too.
    goes_on = pair[1:] == pair[:-1]
    links, votes = np.unique(user[:-1][goes_on] << 32 | user[1:][goes_on], return_counts=True)
    earlier, later = links >> 32, links & 0xFFFFFFFF
    is_version = votes >= np.maximum(LEAST_PAIRS, SAME_TEXT * np.bincount(user, minlength=1)[earlier])
    is_outdated, is_later = (np.bincount(own[is_version], None, len(texts))[text] > 0 for own in (earlier, later))
    return Versions(is_outdated, is_later & ~is_outdated)
