"""Look into chats without changing them: list them, search them, and tell what a summary left out."""

from compactor.lookup.chat_file import ChatFile
from compactor.lookup.listing import Listed, list_chats
from compactor.lookup.lost import Category, Item, find_lost
from compactor.lookup.originals import Chain
from compactor.lookup.query import Query
from compactor.lookup.search import DEFAULT_TOKENS, Passage, search

__all__ = [
    "DEFAULT_TOKENS",
    "Category",
    "Chain",
    "ChatFile",
    "Item",
    "Listed",
    "Passage",
    "Query",
    "find_lost",
    "list_chats",
    "search",
]
