"""What a Claude Code log says about a call only later: its task list, and what became of background work."""

import html

from compactor.filtering import ChatBuilder
from compactor.filtering.calls import describe_call
from compactor.formats.blocks import text_of
from compactor.formats.claude_code_branch import Line
from compactor.formats.fields import as_dict, as_text, dicts, dig, only
from compactor.patterns import lazy_pattern

_CALL_ID = lazy_pattern(r"<tool-use-id>([^<]*)</tool-use-id>")
_CREATED = lazy_pattern(r"Task #(\d+) created successfully: (.+)")
_TASK_ID = lazy_pattern(r"<task-id>([^<]*)</task-id>")


class Background:
    """Follows the agents that were started in the background, line by line."""

    def __init__(self) -> None:
        self._tasks: dict[str, str] = {}
        self._unanswered = ""

    def see(self, line: Line, chat: ChatBuilder) -> None:
        details, content = as_dict(line.get("toolUseResult")), dig(line, "message", "content")
        if line.get("type") == "assistant":
            self._unanswered = ""
        elif details.get("isAsync"):
            for call in filter(None, (chat.call_for(block.get("tool_use_id")) for block in dicts(content)[:1])):
                self._tasks[as_text(details.get("agentId"))] = call.target
                chat.event("agent started", call.target)
        elif self._tasks and (task := dig(details, "task", "task_id") or details.get("task_id")):
            # The agent fetched the report itself, or stopped the task.
            if dig(details, "task", "status") != "running":
                chat.event("agent ended", self._tasks.get(as_text(task)))
        elif (text := _notification(line)) and (found := _TASK_ID.search(text)):
            chat.event("agent ended", self._tasks.get(found[1]))
            if report := text.partition("<result>")[2].rpartition("</result>")[0]:
                summary = text.partition("<summary>")[2].partition("</summary>")[0]
                self._unanswered += f"{summary}\n{html.unescape(report)}\n"

    def finish(self, chat: ChatBuilder) -> None:
        chat.event("report", self._unanswered.strip())


def _notification(line: Line) -> str:
    text = as_text(dig(line, "message", "content") or dig(line, "attachment", "prompt"))
    return text if text.startswith("<task-notification>") else ""


def mark_failed_in_background(lines: list[Line], chat: ChatBuilder) -> None:
    for line in lines:
        if (text := _notification(line)) and "<status>failed</status>" in text.partition("<summary>")[0]:
            for call in filter(None, map(chat.call_for, _CALL_ID.findall(text)[:1])):
                call.end("failed")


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
