"""OpenAI Responses: a list of typed items, bare or under `input` and `output`."""

from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import Any

from compactor.chat import CallOutcome, Message
from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import SYSTEM_ROLES, output_of, read_content, speaker_of, text_block, text_of
from compactor.formats.fields import as_dict, as_list, dicts, first_dicts, keyword, without

Item = dict[str, Any]

OWN_ITEMS = ("function_call", "function_call_output", "custom_tool_call", "web_search_call", "reasoning", "compaction")
OWN_PARTS = ("input_text", "output_text")
# They repeat the old history, or would bring it back from the server.
OLD_KEYS = ("id", "output", "output_text", "usage", "previous_response_id", "conversation")


class Responses(Format):
    name = "openai-responses"

    def recognises(self, record: Any) -> bool:
        if isinstance(record, dict):
            items = first_dicts(record.get("input")) + first_dicts(record.get("output"))
            return "messages" not in record and any("role" in item or _is_own(item) for item in items)
        # A program's own messages need no type, so the first sign may be a late call.
        return any(map(_is_own, first_dicts(record))) or any(item.get("type") in OWN_ITEMS for item in dicts(record))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.system(text_of(as_dict(record).get("instructions")))
        for item in _items(record):
            if keyword(item.get("role")) in SYSTEM_ROLES:
                chat.system(text_of(item.get("content")))
            else:
                read_item(item, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        system = [without(item, "id") for item in _items(record) if keyword(item.get("role")) in SYSTEM_ROLES]
        items = system + opaque_history(_items(record)) + [message_item(message) for message in new.messages]
        return self.with_api_items(record, items)

    def api_items(self, record: Any) -> list[Any]:
        return _items(record)

    def with_api_items(self, record: Any, items: list[Any]) -> Any:
        return items if isinstance(record, list) else {**without(record, *OLD_KEYS), "input": items}

    def next_step(self, path: Path, record: Any) -> str:
        return "send its items as the input of your next request"


def _is_own(item: Item) -> bool:
    parts = first_dicts(item.get("content"))
    return keyword(item.get("type")) in OWN_ITEMS or any(keyword(part.get("type")) in OWN_PARTS for part in parts)


def _items(record: Any) -> list[Item]:
    if not isinstance(record, dict):
        return dicts(record)
    asked = record.get("input")
    return dicts([{"role": "user", "content": asked}] if isinstance(asked, str) else asked) + dicts(
        record.get("output")
    )


def opaque_history(items: Iterable[Item]) -> list[Item]:
    """The API's encrypted summary, where it is the only record: no reply from before it is left among the items."""
    opening = takewhile(lambda item: keyword(item.get("role")) != "assistant", items)
    return [item for item in opening if keyword(item.get("type")) == "compaction"][-1:]


def message_item(message: Message) -> Item:
    kind = "output_text" if message.role == "assistant" else "input_text"
    return {"type": "message", "role": message.role, "content": text_block(message.text, kind)}


def read_item(item: Item, chat: ChatBuilder, time: object = None) -> None:
    kind = keyword(item.get("type"))
    if kind in ("message", ""):
        chat.begin(time)
        if speaker := speaker_of(item.get("role"), chat, item.get("name")):
            read_content(item.get("content"), speaker, chat)
    elif kind == "reasoning":
        chat.remove("thinking block", text_of(as_list(item.get("summary")) + as_list(item.get("content"))))
    elif kind.endswith("_output"):
        chat.result(output_of(item.get("output")), item.get("call_id"), failed=item.get("status") == "failed" or None)
    elif kind.endswith("_call"):
        arguments = item.get("arguments") or item.get("input") or item.get("action") or item.get("operation")
        failed = item.get("status") == "failed" or bool(item.get("error"))
        # Only a call with such an id is answered by an item of its own.
        outcome: CallOutcome = "failed" if failed else "unfinished" if item.get("call_id") else "done"
        chat.call(item.get("name") or kind.removesuffix("_call"), arguments, item.get("call_id"), outcome=outcome)
        # The server's own tools carry their output in the call.
        if output := item.get("output") or item.get("outputs") or item.get("results"):
            chat.result(output)
    elif kind != "compaction":
        chat.remove("unknown item")
