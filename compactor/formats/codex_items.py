"""Read the lines of a Codex rollout."""

import re
from typing import Any

from compactor.filtering import ChatBuilder, Tags, fields_of, inside, reports_failure
from compactor.formats.blocks import SYSTEM_ROLES, blocks_of, output_of, read_block, text_of
from compactor.formats.fields import as_count, as_dict, as_text, dicts, dig, keyword
from compactor.formats.responses import read_item

Line = dict[str, Any]

_INJECTED = Tags(
    *("environment_context", "user_instructions", "turn_aborted", "subagent_notification", "skill", "user_action"),
    *("user_shell_command", "recommended_plugins", "goal_context", "hook_prompt"),
)
_COMMAND = Tags("command")
_NOTICE = re.compile(
    r"# AGENTS\.md instructions|</?image(?: name=[^>\n]*)?>\Z|Warning: (?:apply_patch was|The maximum number of)"
)
_IDE_CONTEXTS = ("# Context from my IDE setup", "# Files mentioned by the user")
_IDE_REQUEST = "## My request for Codex:"
_SUMMARY_OPENING = "Another language model started to solve this problem"
# The app's own developer messages are tagged, but for the one about memories.
_BUILT_IN = ("<", "## Memory")
_PROCESS = re.compile(r"^Process (?:exited with code (-?\d+)|running with session ID (\d+))$", re.MULTILINE)
_REFUSED = re.compile(
    r"(?:apply_patch verification|exec_command) failed|failed (?:in sandbox|to )"
    r"|(?:exec command |patch )?rejected|aborted"
)
_BOOKKEEPING = ("session_meta", "turn_context", "event_msg", "world_state", "compacted", "")


def read_rollout(record: Any, chat: ChatBuilder) -> None:
    lines = dicts(record)
    # A long command's exit code arrives on a later poll of its process.
    processes: dict[str, object] = {}
    polls: dict[str, object] = {}
    for time, item in _live_items(lines, chat):
        kind, role, call_id = keyword(item.get("type")), keyword(item.get("role")), as_text(item.get("call_id"))
        if role in SYSTEM_ROLES:
            _read_developer(item, chat)
        elif role == "user":
            chat.begin(time)
            _read_user(item, chat)
        elif item.get("name") == "write_stdin":
            polls[call_id] = processes.get(str(fields_of(item.get("arguments")).get("session_id")), "")
            chat.remove("tool input", item.get("arguments"))
        elif kind.endswith("_output"):
            output, origin = output_of(item.get("output")), polls.get(call_id, call_id)
            state = _PROCESS.search(as_text(output).partition("\nOutput:")[0])
            if state and state[2]:
                processes[state[2]] = origin
            if state or call_id in polls:
                failed = bool(state and state[1] not in (None, "0"))
            else:
                failed = _REFUSED.match(as_text(output)) is not None or reports_failure(output)
            chat.result(output, origin, failed=failed)
        elif kind not in ("compaction", "ghost_snapshot"):
            read_item(item, chat, time)
    for event in (as_dict(line.get("payload")) for line in lines if line.get("type") == "event_msg"):
        if (call := chat.call_for(as_text(event.get("call_id")))) and reports_failure(event):
            call.failed = True


def _live_items(lines: list[Line], chat: ChatBuilder) -> list[tuple[object, Line]]:
    """The items that were not undone, each with its time."""
    items: list[tuple[object, Line]] = []
    turns: list[int] = []
    for line in lines:
        kind, payload, time = keyword(line.get("type")), as_dict(line.get("payload")), line.get("timestamp")
        found = []
        if kind == "response_item" or (kind and "payload" not in line):
            found = [payload or line]
        elif kind == "compacted" and not turns:
            # The app's summary is mostly encrypted, so it is read only if the lines that it covers are not here.
            summary = {"role": "user", "content": f"{_SUMMARY_OPENING}\n{as_text(payload.get('message'))}"}
            found = dicts(payload.get("replacement_history")) or [summary]
        elif payload.get("type") == "thread_rolled_back":
            if turns and (count := as_count(payload.get("num_turns"))):
                start = turns[-count:][0]
                chat.inactive(sum("role" in item for _, item in items[start:]))
                del items[start:], turns[-count:]
        elif kind not in _BOOKKEEPING:
            chat.remove("unknown item")
        for item in found:
            if keyword(item.get("role")) == "user" and _is_turn(item):
                turns.append(len(items))
            items.append((time, item))
    return items


def _is_turn(item: Line) -> bool:
    alone = ChatBuilder()
    _read_user(item, alone)
    return any(not message.text.startswith("! ") for message in alone.chat.messages)


def _read_developer(item: Line, chat: ChatBuilder) -> None:
    blocks = blocks_of(item.get("content"))
    for text in (as_text(block.get("text")) for block in blocks):
        if chat.chat.messages or text.lstrip().startswith(_BUILT_IN):
            chat.remove("injected text", text)
        else:
            chat.system(text)


def _read_user(item: Line, chat: ChatBuilder) -> None:
    blocks = blocks_of(item.get("content"))
    # Newer rollouts say what each block is.
    kinds = dig(item, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    if not isinstance(kinds, list) or len(kinds) != len(blocks):
        kinds = [None] * len(blocks)
    for block, kind in zip(blocks, map(keyword, kinds), strict=True):
        text = text_of([block])
        if not text:
            read_block(block, "user", chat)
        elif text.startswith(_SUMMARY_OPENING):
            chat.say("summary", text.partition("\n")[2])
        elif text.startswith("<user_shell_command>"):
            chat.say("user", "\n".join(f"! {inside(piece)}" for tag, piece in _COMMAND.split(text)[:2] if tag))
            chat.remove("tool result", text)
        elif _NOTICE.match(text) or (kind and not kind.startswith(("user", "unknown")) and text[0] in "<#"):
            chat.remove("injected text", text)
        elif text.lstrip().startswith(_IDE_CONTEXTS) and _IDE_REQUEST in text:
            context, _, request = text.partition(_IDE_REQUEST)
            chat.remove("injected text", context)
            chat.say("user", request.strip())
        else:
            chat.say_typed(text, _INJECTED)
