"""Read the lines of a Codex rollout."""

import re
from typing import Any, NamedTuple

from compactor.filtering import ChatBuilder, bare_summary, fields_of, reports_failure
from compactor.formats.blocks import SYSTEM_ROLES, output_of, text_of
from compactor.formats.codex_history import Line, meta_of
from compactor.formats.codex_messages import goal_in, read_developer, read_prompt, read_reply
from compactor.formats.codex_scripts import calls_in
from compactor.formats.fields import as_count, as_dict, as_text, dicts, dig, keyword
from compactor.formats.responses import read_item
from compactor.patterns import lazy_pattern

_PROCESS = lazy_pattern(r"^Process (?:exited with code (-?\d+)|running with session ID (\d+))$", re.MULTILINE)
_REFUSED = lazy_pattern(
    r"(?:apply_patch verification|exec_command) failed|failed (?:in sandbox|to )"
    r"|(?:exec command |patch )?rejected|(?:Wall time: .*\n)?aborted|Script failed"
)
_BOOKKEEPING = ("session_meta", "turn_context", "event_msg", "world_state", "compacted", "")


class Entry(NamedTuple):
    item: Line
    time: object
    # It belongs to a turn that a parent agent started.
    is_delegated: bool


def read_rollout(record: Any, chat: ChatBuilder) -> None:
    lines = dicts(record)
    events = [as_dict(line.get("payload")) for line in lines if line.get("type") == "event_msg"]
    typed = {as_text(event.get("message")) for event in events if event.get("type") == "user_message"}
    # A long command's exit code arrives on a later poll of its process.
    processes: dict[str, object] = {}
    polls: dict[str, object] = {}
    goal = ""
    for item, time, is_delegated in live_items(lines, chat):
        kind, role, call_id = keyword(item.get("type")), keyword(item.get("role")), as_text(item.get("call_id"))
        if role in SYSTEM_ROLES:
            read_developer(item, chat)
        elif role == "user":
            chat.begin(time)
            read_prompt(item, chat, typed, chat.as_parent_agent() if is_delegated else "user")
            if (stated := goal_in(item)) not in ("", goal):
                chat.say("user", goal := stated)
            chat.name("assistant", None)
        elif role == "assistant":
            chat.begin(time)
            read_reply(item, chat)
        elif kind == "summary":
            chat.begin(time)
            chat.say("summary", bare_summary(as_text(item.get("message"))))
        elif item.get("name") == "exec" and (calls := calls_in(as_text(item.get("input")))):
            # One output answers the whole script.
            for tool, arguments in calls[:-1]:
                chat.call(tool, arguments, outcome="done")
            chat.call(*calls[-1], call_id)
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
            chat.result(output, origin, failed=failed, outcome="unfinished" if state and state[2] else None)
        elif kind != "ghost_snapshot":
            read_item(item, chat, time)
    for event in events:
        call = chat.call_for(as_text(event.get("call_id")))
        if call and call.stopped != "refused" and ("exit_code" in event or reports_failure(event)):
            call.end("failed" if call.failed or reports_failure(event) else "done")


def live_items(lines: list[Line], chat: ChatBuilder) -> list[Entry]:
    """The items that were not undone."""
    meta = meta_of(lines)
    is_child = bool(dig(meta, "source", "subagent"))
    # A forked sub-agent's rollout opens with a copy of its parent's chat.
    is_delegated = is_child and not meta.get("forked_from_id")
    items: list[Entry] = []
    turns: list[int] = []
    for line in lines:
        kind, payload, time = keyword(line.get("type")), as_dict(line.get("payload")), line.get("timestamp")
        found = []
        if kind == "response_item" or (kind and "payload" not in line):
            found = [payload or line]
        elif kind == "compacted" and not turns:
            # The app's summary is mostly encrypted, so it is read only if the lines that it covers are not here.
            summary = {"type": "summary", "message": payload.get("message")}
            found = dicts(payload.get("replacement_history")) or [summary]
        elif kind == "compacted" and _is_summary(items[-1].item, as_text(payload.get("message"))):
            chat.remove("injected text", text_of(items.pop().item.get("content")))
        elif payload.get("type") == "thread_rolled_back":
            if turns and (count := as_count(payload.get("num_turns"))):
                start = turns[-count:][0]
                chat.inactive(sum("role" in entry.item for entry in items[start:]))
                del items[start:], turns[-count:]
        elif payload.get("type") == "task_started":
            # Ids grow with time, and the copied turns are older than the thread.
            is_delegated |= is_child and as_text(payload.get("turn_id")) > as_text(meta.get("id"))
        elif kind not in _BOOKKEEPING:
            chat.remove("unknown item")
        for item in found:
            if item.get("type") == "summary" or (keyword(item.get("role")) == "user" and _is_turn(item)):
                turns.append(len(items))
            items.append(Entry(item, time, is_delegated))
    return items


def _is_summary(item: Line, summary: str) -> bool:
    """A summary that the app asked the model for is also saved as a reply, which would pass for a final answer."""
    text = text_of(item.get("content")).strip()
    return item.get("role") == "assistant" and bool(text) and summary.rstrip().endswith(f"\n{text}")


def _is_turn(item: Line) -> bool:
    alone = ChatBuilder()
    read_prompt(item, alone, set())
    return any(not message.text.startswith("! ") for message in alone.chat.messages)
