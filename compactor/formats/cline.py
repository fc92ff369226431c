"""Cline and Roo Code: Anthropic messages, with the user's words in tags and, in older tasks, calls as XML."""

import re
from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder, Tags, bare_summary, fields_of, inside
from compactor.formats.base import Format, NewChat, cannot_load
from compactor.formats.blocks import blocks_of, read_block, speaker_of, text_block, text_of
from compactor.formats.fields import as_text, dicts, dig, first_dicts, keyword, new_id, now_ms
from compactor.formats.openai import message_list, with_messages
from compactor.patterns import lazy_pattern

Item = dict[str, Any]

_TYPED = ("task", "feedback", "user_message", "answer", "user_input")
_USER_TAGS = Tags(
    *_TYPED,
    "mode_notice",
    "environment_details",
    "file_content",
    "folder_content",
    "url_content",
    "explicit_instructions",
)
_REPLY_TAGS = Tags(
    *(
        "thinking",
        "read_file",
        "write_to_file",
        "replace_in_file",
        "apply_diff",
        "insert_content",
        "search_and_replace",
    ),
    *("execute_command", "search_files", "list_files", "list_code_definition_names", "codebase_search", "web_fetch"),
    *("browser_action", "use_mcp_tool", "access_mcp_resource", "new_task", "switch_mode", "update_todo_list"),
    *("attempt_completion", "ask_followup_question", "plan_mode_respond"),
)
_ARGUMENTS = Tags(
    "path", "command", "regex", "query", "url", "result", "question", "response", "todos", "content", "diff"
)
_RESULT = lazy_pattern(r"\[(\w+)(?: [^\n]*)?\] Result:")
_FAILED = lazy_pattern(r'The tool execution failed|The user denied this operation|\{"status": ?"(?:error|denied)"')
_FEEDBACK = lazy_pattern(
    r"(?:provided (?:the following )?feedback|message from (?:the )?user)[^<]{0,200}\Z", re.IGNORECASE
)
_NOTICES = (
    "[TASK RESUMPTION]",
    "[ERROR] You did not use a tool",
    "[NOTE] Some previous",
    "# TODO LIST",
    "# task_progress",
)
_PROJECT = lazy_pattern(r"# Current (?:Working|Workspace) Directory \((.{1,500}?)\) Files")
_SESSION_PROJECT = lazy_pattern(r"Working Directory: (.+)")


class Cline(Format):
    name = "cline"
    roles_alternate = True
    system_prompt_is_built_in = True
    is_coding_agent = True

    def recognises(self, record: Any) -> bool:
        if isinstance(record, dict):
            return {"version", "sessionId", "messages", "updated_at"} <= record.keys()
        messages = first_dicts(record)
        if any(keyword(message.get("role")) not in ("user", "assistant", "") for message in messages):
            return False
        texts = [
            as_text(block.get("text")).strip() for message in messages[:3] for block in dicts(message.get("content"))
        ]
        return any(
            text.startswith(f"<{tag}>") and text.endswith(f"</{tag}>")
            for text in texts
            for tag in ("task", "environment_details")
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        messages = dicts(message_list(record))
        chat.system(system := as_text(dig(record, "system_prompt")))
        opening = text_of(messages[0].get("content")) if messages else ""
        if project := _PROJECT.search(opening) or _SESSION_PROJECT.search(system):
            chat.chat.project = project[1].strip()
        # Roo keeps the messages that its summary replaced.
        start = max((index for index, message in enumerate(messages) if message.get("isSummary")), default=0)
        chat.inactive(start)
        with chat.superseded() as earlier:
            _read_messages(messages[:start], earlier)
        _read_messages(messages[start:], chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        messages: list[Item] = [{"role": message.role, "content": text_block(message.text)} for message in new.messages]
        if isinstance(record, dict):
            return with_messages(record, [{"id": f"msg_{new_id()}", **message, "ts": now_ms()} for message in messages])
        messages[0]["content"] = text_block(f"<task>\n{new.messages[0].text}\n</task>")
        return messages

    def next_step(self, path: Path, record: Any) -> str:
        return cannot_load("Cline or Roo Code")


def _read_messages(messages: list[Item], chat: ChatBuilder) -> None:
    for message in messages:
        chat.begin(message.get("ts"))
        blocks = blocks_of(message.get("content"))
        if message.get("isSummary"):
            untagged = [block for block in blocks if not as_text(block.get("text")).startswith("<")]
            chat.say("summary", bare_summary(text_of(untagged)))
        elif message.get("type") == "reasoning":
            chat.remove("thinking block", message.get("text"))
        elif message.get("isTruncationMarker"):
            chat.remove("injected text", text_of(blocks))
        elif (speaker := speaker_of(message.get("role"), chat)) == "user":
            _read_user(blocks, chat)
        elif speaker:
            _read_reply(blocks, chat)


def _read_user(blocks: list[Item], chat: ChatBuilder) -> None:
    # In older tasks a result is a heading block and the blocks after it.
    in_result = False
    for block in blocks:
        kind, text = keyword(block.get("type")), as_text(block.get("text"))
        if kind == "tool_result":
            failed = _FAILED.match(output := text_of(block.get("content")))
            # The answer to a question tool is read with its result.
            spoken = len(chat.chat.messages)
            read_block({**block, "is_error": True} if failed else block, "user", chat)
            if len(chat.chat.messages) == spoken:
                _read_feedback(output, block.get("tool_use_id"), chat)
        elif kind != "text":
            read_block(block, "user", chat)
        elif text.startswith("<task>\n") and text.endswith("\n</task>"):
            chat.say("user", inside(text))
        elif (heading := _RESULT.match(text)) or (
            in_result and not text.lstrip().startswith(("<environment_d", *_NOTICES))
        ):
            in_result = True
            if output := text[heading.end() if heading else 0 :].strip():
                chat.result(output, failed=bool(_FAILED.match(output)) or None)
                _read_feedback(output, None, chat)
        else:
            _read_text(text, chat)


def _read_text(text: str, chat: ChatBuilder) -> None:
    is_notice = text.lstrip().startswith(_NOTICES)
    pieces = _USER_TAGS.split(text)
    for tag, piece in pieces:
        if tag in _TYPED:
            chat.say("user", inside(piece))
        elif tag or is_notice:
            chat.remove("injected text", piece)
        else:
            chat.say("user", piece)


def _read_feedback(output: str, call_id: object, chat: ChatBuilder) -> None:
    """The user's words in a result. A file that was read may hold the same tags, so they must be announced."""
    call = chat.call_for(call_id)
    before = ""
    for tag, piece in _USER_TAGS.split(output):
        is_reply = not before and (call is None or call.kind != "read")
        if tag in _TYPED and (is_reply or _FEEDBACK.search(before[-300:])):
            chat.say("user", inside(piece))
        before = piece
    if output.startswith('{"status"'):
        chat.say("user", fields_of(output).get("feedback"))


def _read_reply(blocks: list[Item], chat: ChatBuilder) -> None:
    for block in blocks:
        if keyword(block.get("type")) != "text":
            read_block(block, "assistant", chat)
            continue
        for tag, piece in _REPLY_TAGS.split(as_text(block.get("text"))):
            if tag is None:
                chat.say("assistant", piece)
            elif tag == "thinking":
                chat.remove("thinking block", inside(piece))
            else:
                body = re.sub(r"</?(?:args|file)>", "\n", inside(piece))
                chat.call(tag, {name: inside(value) for name, value in reversed(_ARGUMENTS.split(body)) if name})
