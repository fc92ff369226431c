"""Gemini API contents: turns of parts, with keys in camelCase or, from Python, in snake_case."""

from pathlib import Path
from typing import Any

from compactor.chat import Message, Speaker
from compactor.filtering import ChatBuilder, reports_failure
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import SPEAKERS, blocks_of, speaker_of, text_of
from compactor.formats.fields import as_dict, as_list, as_text, dicts, first_dicts, keyword, with_new_ids

Part = dict[str, Any]


class GeminiAPI(Format):
    name = "gemini-api"
    roles_alternate = True

    def recognises(self, record: Any) -> bool:
        return are_contents(_contents(record))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        root = _plain(record)
        instruction = root.get("systeminstruction") or _plain(root.get("config")).get("systeminstruction")
        chat.system(text_of(as_dict(instruction).get("parts", instruction)))
        for turn in dicts(_contents(record)):
            chat.begin()
            role = keyword(turn.get("role"))
            if role == "system":
                chat.system(text_of(turn.get("parts")))
            elif speaker := speaker_of("user" if role in ("", "function", "tool") else role, chat):
                read_parts(turn.get("parts"), speaker, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        system = [turn for turn in dicts(_contents(record)) if keyword(turn.get("role")) == "system"]
        return self.with_api_items(record, system + [content_of(message) for message in new.messages])

    def api_items(self, record: Any) -> list[Any]:
        return _contents(record)

    def with_api_items(self, record: Any, items: list[Any]) -> Any:
        return items if isinstance(record, list) else {**with_new_ids(record), _list_key(record): items}

    def next_step(self, path: Path, record: Any) -> str:
        return "send its contents in place of the old ones"


def _list_key(record: Any) -> str:
    return next((key for key in ("history", "messages") if key in record and "contents" not in record), "contents")


def _contents(record: Any) -> list[Any]:
    return as_list(record.get(_list_key(record)) if isinstance(record, dict) else record)


def are_contents(turns: object) -> bool:
    return any(
        turn.get("parts")
        and not turn.get("content")
        and keyword(turn.get("role") or "user") in SPEAKERS
        and any(
            "type" not in part and _plain(part).keys() & {"text", "inlinedata"} for part in blocks_of(turn["parts"])
        )
        for turn in first_dicts(turns)
    ) or any(keyword(turn.get("role")) == "model" and "parts" in turn for turn in first_dicts(turns))


def content_of(message: Message) -> Part:
    return {"role": "model" if message.role == "assistant" else "user", "parts": [{"text": message.text}]}


def _plain(value: object) -> Part:
    """The fields that are set, under one spelling."""
    return {key.replace("_", "").lower(): item for key, item in as_dict(value).items() if item is not None}


def read_parts(parts: object, role: Speaker, chat: ChatBuilder) -> None:
    # A streamed reply is split in mid-sentence.
    joiner = "" if role == "assistant" else "\n\n"
    for part in map(_plain, blocks_of(parts)):
        if part.get("thought") or part.get("type") == "reasoning":
            chat.remove("thinking block", part.get("text"))
        elif call := as_dict(part.get("functioncall")):
            chat.call(call.get("name"), call.get("args"), call.get("id") or call.get("name"))
        elif reply := as_dict(part.get("functionresponse")):
            read_response(reply, chat)
        elif "executablecode" in part:
            chat.call("code_execution", part["executablecode"])
        elif outcome := _plain(part.get("codeexecutionresult")):
            chat.result(outcome.get("output"), failed=outcome.get("outcome", "OUTCOME_OK") != "OUTCOME_OK")
        elif file := _plain(part.get("inlinedata") or part.get("filedata")):
            chat.attachment(role, media_kind(file.get("mimetype")), file.get("displayname") or file.get("fileuri"))
        elif "text" in part:
            chat.say(role, part["text"], joiner=joiner)
        elif part.keys() - {"thoughtsignature"}:
            chat.remove("unknown item")


def read_response(reply: Part, chat: ChatBuilder) -> None:
    response = reply.get("response")
    output = as_dict(response).get("output", response)
    call_id = reply.get("id") if chat.call_for(as_text(reply.get("id"))) else reply.get("name")
    chat.result(output, call_id, failed=reports_failure(response) or None)


def media_kind(mime_type: object) -> str:
    kind = keyword(mime_type).partition("/")[0]
    return kind if kind in ("image", "audio", "video") else "file"
