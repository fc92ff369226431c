"""From a result back to its original: what the summary left out, and search."""

from compactor.lookup.lost import Category, Item, find_lost
from compactor.lookup.originals import Recalled, recall
from compactor.lookup.query import Query
from compactor.lookup.search import DEFAULT_TOKENS, Passage, search

__all__ = ["DEFAULT_TOKENS", "Category", "Item", "Passage", "Query", "Recalled", "find_lost", "recall", "search"]
