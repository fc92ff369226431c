"""Reduce a tool call to one short line."""

import json
import re
from functools import lru_cache
from typing import Any

from compactor.chat import Call, CallKind
from compactor.text.effects import effect_of

MAX_TARGET = 160

_COMMAND_KEYS = ("command", "cmd", "commandLine", "script", "commands")
_PATH_KEYS = (
    *("file_path", "filePath", "filepath", "absolute_path", "notebook_path", "target_file"),
    *("filename", "file_name", "file", "path", "dir_path", "files", "paths", "file_paths"),
)
_SUBJECT_KEYS = ("pattern", "regex", "query", "url", "subject", "description", "skill", "glob")
_BODY_KEYS = frozenset({"content", "contents", "text", "code", "diff", "patch", "body", "plan", "prompt", "input"})
_BODY_WORDS = frozenset({"edit", "editor", "insert", "patch", "replace"})
_EDIT_WORDS = frozenset({"edit", "write", "patch", "replace", "create", "insert", "delete", "diff", "editor"})
_READ_WORDS = frozenset({"read", "view", "open", "grep", "glob", "ls", "list", "find", "cat"})
_OPEN_CHECKBOX = re.compile(r"\[[ -]\] (.+)")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
# `git commit -m "$(cat <<'EOF'`: the subject on the next line is what matters.
_HEREDOC_ARGUMENT = re.compile(r"""\$\(cat <<-?['"]?\w+['"]?\n\s*([^\n]*)""")
# Where a long command is cut, these are still named.
_PUBLISHING = re.compile(
    r"(?:^|(?<=[;&|] ))(?:git (?:commit|push|merge|tag)|gh \w+ (?:create|merge))\b(?:>&|[^\n;&|])*", re.MULTILINE
)


def describe_call(tool: str, arguments: object, project: str | None) -> Call:
    fields = fields_of(arguments)
    kind, target = _classify(tool, fields)
    if project and len(root := project.rstrip("/\\")) > 1:
        for folder in (root, f'"{root}"', f"'{root}'"):
            target = target.removeprefix(f"cd {folder} && ").removeprefix(f"cd {folder}\n")
        if root in target:
            target = _project_pattern(root).sub(lambda path: "" if path[1] else ".", target)
    line = _one_line(target, MAX_TARGET * (4 if kind == "plan" else 1))
    if kind == "run" and line.endswith(" …"):
        cut_off = (step for step in _PUBLISHING.findall(target)[:3] if " ".join(step.split()[:2]) not in line)
        line += "".join(f"; {_one_line(step, MAX_TARGET // 2)}" for step in cut_off)
    return Call(_one_line(tool, 60), line, kind, effect=effect_of(kind, tool, target))


@lru_cache(maxsize=16)
def _project_pattern(root: str) -> re.Pattern[str]:
    """The project folder where it opens a path, and not inside a longer one such as /srv/app/x for /app."""
    return re.compile(rf"(?<![\w./~-]){re.escape(root)}(?:([/\\])(?=[\w.*])|[/\\]?(?![^\s\"';)]))")


def fields_of(arguments: object) -> dict[str, Any]:
    """A call's arguments as an object, whether they were saved as one or as JSON text."""
    if isinstance(arguments, str):
        try:
            parsed = json.loads(arguments)
        except (ValueError, RecursionError):
            parsed = None
        return parsed if isinstance(parsed, dict) else {"input": arguments}
    return arguments if isinstance(arguments, dict) else {}


def _classify(tool: str, fields: dict[str, Any]) -> tuple[CallKind, str]:
    words = {word.lower() for word in _NAME_WORD.findall(tool)} | {tool.lower()}
    command, path, subject = (_first(fields, keys) for keys in (_COMMAND_KEYS, _PATH_KEYS, _SUBJECT_KEYS))
    if patched := _PATCHED_FILE.findall(command or _first(fields, ("input", "patch", "patchText"))):
        return "edit", ", ".join(dict.fromkeys(name.strip() for name in patched))
    tasks = fields.get("todos", fields.get("todoList", fields.get("plan")))
    if isinstance(tasks, str) and "todos" in fields:
        return "plan", "; ".join(_OPEN_CHECKBOX.findall(tasks))
    if isinstance(tasks, list):
        return "plan", "; ".join(filter(None, map(_open_task, tasks)))
    if path and words & _EDIT_WORDS:
        return ("read" if command == "view" else "edit"), path
    if command:
        return "run", _HEREDOC_ARGUMENT.sub(r"\1", command, count=1)
    if path and not subject:
        return ("read" if words & _READ_WORDS else "other"), path
    if subject:
        return "other", f"{subject} in {path}" if path else subject
    if words & _BODY_WORDS:
        return ("edit" if tool in ("edit", "insert") else "other"), ""
    short = (f"{key}={value}" for key, value in fields.items() if key not in _BODY_KEYS and _is_short(value))
    return "other", ", ".join(short)


def _first(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    for key in keys:
        value = fields.get(key)
        if isinstance(value, list):
            value = _joined(key, value)
        if isinstance(value, str) and value.strip():
            return value
    return ""


def _joined(key: str, items: list[Any]) -> str:
    parts = [item.get("path") or item.get("command") if isinstance(item, dict) else item for item in items]
    texts = [part for part in parts if isinstance(part, str)]
    if key.endswith("s"):
        return ("; " if key == "commands" else ", ").join(dict.fromkeys(texts))
    return texts[-1] if len(texts) > 2 and texts[-2] in ("-c", "-lc", "-Command") else " ".join(texts)


def _open_task(task: object) -> str:
    if not isinstance(task, dict) or task.get("status") in ("completed", "cancelled", "deleted"):
        return ""
    return _first(task, ("content", "step", "subject", "title", "description"))


def _is_short(value: object) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and 0 < len(value) <= 80 and "\n" not in value)


def _one_line(text: str, limit: int) -> str:
    first, _, rest = text.strip().replace("\\\n", " ").partition("\n")
    line = " ".join(first[: limit * 4].split())
    if len(line) > limit:
        # Cut between words, so that no path or key is left half written.
        return line[: max(line.rfind(" ", 0, limit), 0) or limit] + " …"
    return line + " …" if rest else line
