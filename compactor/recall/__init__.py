"""From a result back to its original: what the summary left out, and search."""

from compactor.recall.lost import Category, Item, find_lost
from compactor.recall.originals import Recalled, recall
from compactor.recall.query import Query
from compactor.recall.search import DEFAULT_TOKENS, Passage, search

__all__ = ["DEFAULT_TOKENS", "Category", "Item", "Passage", "Query", "Recalled", "find_lost", "recall", "search"]
