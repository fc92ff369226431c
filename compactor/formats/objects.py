"""The message objects of pydantic-ai and LangChain, as JSON and back. Whoever holds one has its library."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

Messages = list[Any]


def as_json(messages: Messages) -> tuple[Messages, Callable[[Messages], Messages]]:
    """The messages as their library saves them, and the function that makes its objects from such a list."""
    libraries = {kind.__module__.partition(".")[0] for own in set(map(type, messages)) for kind in own.__mro__}
    if "pydantic_ai" in libraries:
        adapter = import_module("pydantic_ai.messages").ModelMessagesTypeAdapter
        return adapter.dump_python(messages, mode="json"), adapter.validate_python
    if "langchain_core" in libraries:
        langchain = import_module("langchain_core.messages")
        # LangChain lets dictionaries and pairs stand among its objects.
        return langchain.messages_to_dict(langchain.convert_to_messages(messages)), langchain.messages_from_dict
    return messages, list
