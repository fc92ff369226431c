"""The export of opencode 2, whose messages are flat and typed."""

from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import output_of, read_block
from compactor.formats.fields import as_dict, as_text, dicts, dig, first_dicts, keyword, last_place, now_ms, only
from compactor.formats.gemini_api import media_kind
from compactor.formats.opencode import NO_TOKENS, new_ordered_id, own_title, read_tool
from compactor.formats.resume import Resume, plain_name
from compactor.formats.titles import title_of

Item = dict[str, Any]

KEPT_INFO = ("projectID", "location", "agent", "model")
_BOOKKEEPING = ("idle", "compaction", "agent-", "model-", "location-")


class OpenCode2(Format):
    name = "opencode-2"
    has_system_prompt = False
    is_coding_agent = True
    program = "opencode"

    def recognises(self, record: Any) -> bool:
        return bool(dig(record, "info", "id")) and any(
            _kind(message) in ("user", "assistant") and "time" in message
            for message in first_dicts(dig(record, "messages"))
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.chat.project = _folder(record)
        chat.chat.title = own_title(record)
        messages = _not_undone(record)
        cut = last_place(messages, _is_summary)
        chat.inactive(len(dicts(dig(record, "messages"))) - len(messages[cut:]))
        is_child = bool(dig(record, "info", "parentID"))
        with chat.superseded() as earlier:
            _read_messages(messages[:cut], earlier, is_child)
        _read_messages(messages[cut:], chat, is_child)

    def compose(self, record: Any, new: NewChat) -> Any:
        start = now_ms() - len(new.messages)
        info = only(dig(record, "info"), *KEPT_INFO)
        replies = [message for message in _not_undone(record) if _kind(message) == "assistant"]
        reply: Item = {"agent": "build", "model": {"id": "", "providerID": ""}}
        for source in (*replies[-1:], info):
            reply |= {key: value for key, value in only(source, "agent", "model").items() if value}
        messages = []
        for time, message in enumerate(new.messages, start + 1):
            body: Item = {"time": {"created": time}, "text": message.text}
            if message.role == "assistant":
                content = [{"type": "text", "text": message.text}]
                body = {"time": {"created": time, "completed": time}, **reply, "content": content, "finish": "stop"}
            messages.append({"id": new_ordered_id("msg", time << 12), "type": message.role, **body})
        info |= {
            "id": new_ordered_id("ses", ~(start << 12)),
            "title": title_of(new.old),
            "cost": 0,
            "tokens": NO_TOKENS,
        }
        return {"info": {**info, "time": {"created": start, "updated": now_ms()}}, "messages": messages}

    def resume(self, path: Path, record: Any) -> Resume:
        return Resume(
            (self.program, "--session", plain_name(dig(record, "info", "id"))),
            _folder(record),
            before=(self.program, "session", "import", str(path.absolute())),
        )


def _kind(message: Item) -> str:
    return keyword(message.get("type"))


def _folder(record: Any) -> str | None:
    return as_text(dig(record, "info", "location", "directory")) or None


def _is_summary(message: Item) -> bool:
    return _kind(message) == "compaction" and message.get("status") == "completed" and bool(message.get("summary"))


def _not_undone(record: Any) -> list[Item]:
    messages, reverted = dicts(dig(record, "messages")), dig(record, "info", "revert", "messageID")
    ids = [message.get("id") for message in messages]
    return messages[: ids.index(reverted)] if reverted and reverted in ids else messages


def _read_messages(messages: list[Item], chat: ChatBuilder, is_child: bool) -> None:
    for message in messages:
        chat.begin(dig(message, "time", "created"))
        match _kind(message):
            case "user":
                speaker = chat.as_parent_agent() if is_child else "user"
                chat.say(speaker, message.get("text"))
                for file in dicts(message.get("files")):
                    chat.attachment(speaker, media_kind(file.get("mime")), file.get("name"))
            case "assistant":
                for block in dicts(message.get("content")):
                    _read_block(block, chat)
            case "shell":
                chat.say("user", f"! {as_text(message.get('command'))}")
                chat.remove("tool result", message.get("output"))
            case "synthetic" | "system" | "skill":
                chat.remove("injected text", message.get("text"))
            case "compaction" if _is_summary(message):
                chat.say("summary", message["summary"])
            case kind if not kind.startswith(_BOOKKEEPING):
                chat.remove("unknown item")


def _read_block(block: Item, chat: ChatBuilder) -> None:
    if _kind(block) != "tool":
        read_block(block, "assistant", chat)
        return
    state = as_dict(block.get("state"))
    outcome = {"output": output_of(state.get("content")), "error": dig(state, "error", "message")}
    read_tool(block.get("name"), block.get("id"), state | outcome, chat)
