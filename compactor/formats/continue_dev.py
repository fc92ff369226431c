"""Continue sessions: a history of items, each a message with its attached context and the state of its calls."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

from compactor.chat import CallOutcome
from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import read_content, speaker_of, text_of
from compactor.formats.fields import as_dict, as_text, dicts, dig, first_dicts, keyword, with_new_ids, without

Item = dict[str, Any]

_STOPPED: dict[str, CallOutcome] = {"canceled": "refused", "generated": "unfinished", "calling": "unfinished"}


class Continue(Format):
    name = "continue"
    system_prompt_is_built_in = True
    is_coding_agent = True

    def recognises(self, record: Any) -> bool:
        return any("role" in as_dict(item.get("message")) for item in first_dicts(dig(record, "history")))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        folder = as_text(dig(record, "workspaceDirectory"))
        chat.chat.project = (unquote(folder[7:]) if folder.startswith("file://") else folder) or None
        chat.chat.title = as_text(dig(record, "title")) or None
        items = dicts(dig(record, "history"))
        for item in filter(_is_system, items):
            chat.system(text_of(item["message"].get("content")))
        # A summary covers everything up to the item that holds it.
        covered = max((index for index, item in enumerate(items, 1) if item.get("conversationSummary")), default=0)
        if covered:
            chat.inactive(covered)
            chat.say("summary", items[covered - 1]["conversationSummary"])
        with chat.superseded() as earlier:
            _read_items(items[:covered], earlier)
        _read_items(items[covered:], chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        messages = [without(item["message"], "id") for item in filter(_is_system, dicts(record.get("history")))]
        messages += [{"role": message.role, "content": message.text} for message in new.messages]
        history = [{"message": message, "contextItems": []} for message in messages]
        return {**with_new_ids(without(record, "usage")), "history": history}

    def next_step(self, path: Path, record: Any) -> str:
        return (
            "Continue lists only the sessions in its own index; use --to markdown and paste the result into a new chat"
        )


def _is_system(item: Item) -> bool:
    return keyword(dig(item, "message", "role")) == "system"


def _read_items(items: list[Item], chat: ChatBuilder) -> None:
    answered: set[str] = set()
    for item in items:
        if not _is_system(item):
            _read_item(item, answered, chat)


def _read_item(item: Item, answered: set[str], chat: ChatBuilder) -> None:
    message = as_dict(item.get("message"))
    role, content = keyword(message.get("role")), message.get("content")
    chat.begin()
    if thinking := (text_of(content) if role == "thinking" else dig(item, "reasoning", "text")):
        chat.remove("thinking block", thinking)
    if role == "tool":
        if as_text(message.get("toolCallId")) not in answered:
            chat.result(text_of(content), message.get("toolCallId"))
    elif role != "thinking" and (speaker := speaker_of(role, chat)):
        read_content(content, speaker, chat)
        for context in dicts(item.get("contextItems")):
            chat.attachment(speaker, "file", context.get("name"), content=context.get("content"))
        states = dicts(item.get("toolCallStates") or [item.get("toolCallState")])
        for call in dicts(message.get("toolCalls") or [state.get("toolCall") for state in states]):
            chat.call(dig(call, "function", "name"), dig(call, "function", "arguments"), call.get("id"))
        for state in states:
            outputs = dicts(state.get("output"))
            failed = state.get("status") == "errored" or any(
                keyword(output.get("status")).startswith("command failed") for output in outputs
            )
            stopped = _STOPPED.get(keyword(state.get("status")))
            text = "\n".join(as_text(output.get("content")) for output in outputs)
            chat.result(text, state.get("toolCallId"), failed=failed or None, outcome=stopped)
            answered.add(as_text(state.get("toolCallId")))
