"""VS Code Copilot Chat: requests that each hold both sides, exported whole or stored as a log of changes."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path, PurePosixPath
from typing import Any

from compactor.chat import CallOutcome
from compactor.filtering import ChatBuilder, answer_text, reports_failure
from compactor.formats.base import Format, NewChat
from compactor.formats.fields import (
    as_count,
    as_dict,
    as_list,
    as_text,
    dicts,
    dig,
    first_dicts,
    new_id,
    now_ms,
    only,
    with_new_ids,
)
from compactor.patterns import lazy_pattern

Item = dict[str, Any]

KEPT_KEYS = (
    *("version", "sessionId", "creationDate", "customTitle", "initialLocation", "requesterUsername"),
    *("responderUsername", "requesterAvatarIconUri", "responderAvatarIconUri"),
)
_EDIT_KINDS = ("undoStop", "codeblockUri", "textEditGroup", "notebookEditGroup")
_DISPLAY_KINDS = (
    "progress",
    "prepareTool",
    "mcpServers",
    "undoStop",
    "codeblockUri",
    "confirmation",
    "command",
    "warning",
)
_FENCE = lazy_pattern(r"\s*`{3,}\w*\s*")


class Copilot(Format):
    name = "copilot-chat"
    roles_alternate = True
    has_system_prompt = False
    is_coding_agent = True

    def recognises(self, record: Any) -> bool:
        state = as_dict(next((line.get("v") for line in first_dicts(record)[:1] if line.get("kind") == 0), record))
        requests = dig(state, "requests")
        return isinstance(requests, list) and (
            "responderUsername" in state
            or "sessionId" in state
            or any("requestId" in item and "message" in item for item in first_dicts(requests))
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        requests = dicts(_state(record).get("requests"))
        folders = (dig(item, "baseUri", "path") for request in requests for item in dicts(request.get("response")))
        chat.chat.project = as_text(next(filter(None, folders), None)).rstrip("/") or None
        for request in requests:
            chat.begin(request.get("timestamp"))
            message = request.get("message")
            chat.say("user", message.get("text") if isinstance(message, dict) else message)
            for variable in dicts(dig(request, "variableData", "variables")):
                if variable.get("kind") == "paste":
                    chat.say("user", variable.get("code"))
                elif variable.get("kind") in ("file", "image") and not as_text(variable.get("id")).startswith(
                    "vscode."
                ):
                    chat.attachment("user", variable["kind"], variable.get("name"))
            _read_response(dicts(request.get("response")), chat)
            for result in as_dict(dig(request, "result", "metadata", "toolCallResults")).values():
                chat.remove("tool result", "".join(_texts(result)))

    def compose(self, record: Any, new: NewChat) -> Any:
        requests: list[Item] = []
        for message in new.messages:
            if message.role == "user":
                requests.append(_request(message.text))
            else:
                requests[-1] |= {"responseId": f"response_{new_id()}", "response": [{"value": message.text}]}
        state = {
            "responderUsername": "GitHub Copilot",
            **with_new_ids(only(_state(record), *KEPT_KEYS)),
            "requests": requests,
        }
        return [{"kind": 0, "v": state}] if isinstance(record, list) else state

    def next_step(self, path: Path, record: Any) -> str:
        if isinstance(record, list):
            return 'VS Code imports only exports; compact the file from "Chat: Export Chat", or use --to markdown'
        return 'open it with the command "Chat: Import Chat" in VS Code'


def _request(text: str) -> Item:
    lines = text.split("\n")
    span = {"startLineNumber": 1, "startColumn": 1, "endLineNumber": len(lines), "endColumn": len(lines[-1]) + 1}
    part = {"kind": "text", "text": text, "range": {"start": 0, "endExclusive": len(text)}, "editorRange": span}
    return {
        "requestId": f"request_{new_id()}",
        "message": {"text": text, "parts": [part]},
        "variableData": {"variables": []},
        "response": [],
        "timestamp": now_ms(),
    }


def _state(record: Any) -> Item:
    if not isinstance(record, list):
        return as_dict(record)
    root: Item = {}
    for change in deepcopy(dicts(record)):
        *path, last = ["state", *(key if isinstance(key, str) else as_count(key) for key in as_list(change.get("k")))]
        # A change to something that is not there is passed over.
        with suppress(LookupError, TypeError, AttributeError):
            holder: Any = root
            for key in path:
                holder = holder[key]
            if change.get("kind") in (0, 1):
                holder[last] = change.get("v")
            elif change.get("kind") == 2:
                cut = as_count(change.get("i"))
                items = holder[last] = as_list(holder.get(last))
                items[len(items) if cut is None else cut :] = as_list(change.get("v"))
            elif change.get("kind") == 3:
                holder[last] = None
    return as_dict(root.get("state"))


def _read_response(items: list[Item], chat: ChatBuilder) -> None:
    kinds = [as_text(item.get("kind")) for item in items]
    for index, (item, kind) in enumerate(zip(items, kinds, strict=True)):
        if kind in ("", "markdownContent", "markdownVuln"):
            text = dig(item, "content", "value") or item.get("value")
            # The app draws an empty code block around each edit.
            is_beside_edit = any(near in _EDIT_KINDS for near in kinds[max(index - 1, 0) : index + 2])
            if not (is_beside_edit and _FENCE.fullmatch(as_text(text))):
                chat.say("assistant", text, joiner="")
        elif kind == "inlineReference":
            target = as_dict(item.get("inlineReference"))
            name = item.get("name") or target.get("name") or PurePosixPath(_path(target.get("uri") or target)).name
            chat.say("assistant", f"`{name}`", joiner="")
        elif kind == "questionCarousel":
            _read_questions(item, chat)
        elif kind == "thinking":
            chat.remove("thinking block", item.get("value"))
        elif kind.startswith("toolInvocation"):
            _read_call(item, chat)
        elif kind.endswith("EditGroup"):
            last, path = chat.call_for(None), _path(item.get("uri"))
            if not (last and last.kind == "edit" and last.target and path.endswith(last.target)):
                chat.call("edit", {"path": path}, outcome="done")
        elif not kind.startswith(_DISPLAY_KINDS):
            chat.remove("unknown item")


def _read_questions(item: Item, chat: ChatBuilder) -> None:
    for question in dicts(item.get("questions")):
        wording = dig(question, "message", "value") or question.get("message") or question.get("title")
        chat.answered(wording, answer_text(dig(item, "data", as_text(question.get("id")))))


def _read_call(item: Item, chat: ChatBuilder) -> None:
    details, shown = as_dict(item.get("toolSpecificData")), item.get("invocationMessage")
    confirmed = item.get("isConfirmed")
    failed = dig(item, "resultDetails", "isError") is True or reports_failure(details.get("terminalCommandState"))
    is_refused = confirmed is False or dig(confirmed, "type") in (0, 5)
    outcome: CallOutcome = "refused" if is_refused else "failed" if failed else "done"
    # A hidden call is an edit, which follows as an item of its own.
    if item.get("presentation") == "hidden" and outcome == "done":
        return
    line = details.get("commandLine")
    command = dig(line, "userEdited") or dig(line, "original") or details.get("command")
    paths = [_path(uri) for uri in as_dict(dig(shown, "uris")).values()]
    arguments = {"command": command, "paths": paths, "todoList": details.get("todoList")}
    if not any(arguments.values()):
        arguments = {"description": dig(shown, "value") or shown}
    chat.call(as_text(item.get("toolId")).removeprefix("copilot_"), arguments, outcome=outcome)


def _path(uri: object) -> str:
    return as_text(dig(uri, "path") or dig(uri, "fsPath"))


def _texts(result: object) -> Iterator[str]:
    """A tool's output is stored as a tree of prompt nodes."""
    stack = [result]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            yield node
        elif isinstance(node, dict):
            stack += only(node, "content", "value", "node", "children", "text").values()
        else:
            stack += reversed(as_list(node))
