"""What a Claude Code log says about a call only later: its task list, and background commands that failed."""

import re

from compactor.filtering import ChatBuilder
from compactor.filtering.calls import describe_call
from compactor.formats.blocks import text_of
from compactor.formats.claude_code_branch import Line
from compactor.formats.fields import as_dict, as_text, dicts, dig, only

_CALL_ID = re.compile(r"<tool-use-id>([^<]*)</tool-use-id>")
_CREATED = re.compile(r"Task #(\d+) created successfully: (.+)")


def mark_failed_in_background(lines: list[Line], chat: ChatBuilder) -> None:
    for line in lines:
        text = as_text(dig(line, "message", "content") or dig(line, "attachment", "prompt"))
        if text.startswith("<task-notification>") and "<status>failed</status>" in text.partition("<summary>")[0]:
            for call in filter(None, map(chat.call_for, _CALL_ID.findall(text)[:1])):
                call.failed = True


def list_open_tasks(lines: list[Line], chat: ChatBuilder) -> None:
    """The app changes its list a task at a time. The last such call stands for the whole list."""
    tasks: dict[str, Line] = {}
    last = None
    for block in (block for line in lines for block in dicts(dig(line, "message", "content"))):
        call = chat.call_for(as_text(block.get("id") or block.get("tool_use_id")))
        if call is None or call.tool not in ("TaskCreate", "TaskUpdate"):
            continue
        last, change = call, as_dict(block.get("input"))
        if created := _CREATED.match(text_of(block.get("content"))):
            tasks[created[1]] = {"subject": created[2]}
        elif task := tasks.get(str(change.get("taskId"))):
            task |= only(change, "subject", "status")
    if last:
        plan = describe_call(last.tool, {"todos": list(tasks.values())}, None)
        last.kind, last.target = plan.kind, plan.target
