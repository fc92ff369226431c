"""How a call ended, by the report that its output is wrapped in. What the tool printed never counts."""

import json
import re

from compactor.chat import Call, CallOutcome

_EXIT_KEYS = ("exit_code", "exitCode", "returncode", "return_code", "exit")
_OPENING = re.compile(r"(?:Error: )?Exit code:? (-?\d+)|<returncode>(-?\d+)<", re.IGNORECASE)
_CLOSING = re.compile(
    r"(?:^Exit Code: |\[(?:The command completed|Command finished) with exit code )(-?\d+)\.?\]?"
    r"(?:\n(?:Signal|Background PIDs|Process Group PGID): .*|\n?</\w+>)*\s*\Z",
    re.MULTILINE,
)
_CODE = re.compile(r"(-?\d+)(?:\.0)?")
_EDGE = 300
# What the apps put in place of a result.
_OPENER = r'(?:\{"error": ?"|<tool_use_error>|Error: |\[Operation Cancelled\] Reason: )?'
_REFUSED = re.compile(
    rf"{_OPENER}(?:(?:The )?[Uu]ser (?:doesn't want to|did not allow|(?:has )?(?:rejected|denied|declined|refused))"
    r"|Permission (?:for this (?:tool use|action) (?:was|has been)|to use .{1,300} has been) denied"
    r"|(?:exec command |patch )?rejected|(?:The tool call|Tool (?:call|execution)) (?:was )?(?:denied|rejected)"
    r'|PreToolUse:\S+ hook|\{"status": ?"denied")'
)
_STOPPED = re.compile(
    rf"{_OPENER}(?:\[Request interrupted by user|Interrupted by user|aborted\b|Sibling tool call errored"
    r"|Cancelled: parallel tool call|User cancelled|(?:Tool execution|Command) (?:was )?(?:aborted|cancelled))"
    r"|Wall time: [^\n]*\naborted by user"
)
# A program's own tools have no exit code, and say so in a word.
_ERROR = re.compile(r"\s*(?:Error|ERROR|Exception)(?::| executing| calling| invoking)|Traceback \(most recent")


def outcome_of(call: Call, output: object, text: str, *, failed: bool | None) -> CallOutcome:
    """`text` is the output as text, and `failed` the app's own verdict, if it gives one."""
    # A file that was read may hold anything.
    if failed is False or (failed is None and call.kind == "read" and isinstance(output, str)):
        return "done"
    if _REFUSED.match(text):
        return "refused"
    if _STOPPED.match(text):
        return "unfinished"
    return "failed" if failed or reports_failure(output) or (call.kind != "run" and _ERROR.match(text)) else "done"


def reports_failure(output: object) -> bool:
    if isinstance(output, str):
        if found := _OPENING.match(output) or _CLOSING.search(output[-_EDGE:]):
            return found[found.lastindex or 0] != "0"
        if not output.startswith("{"):
            return False
        try:
            output = json.loads(output)
        except (ValueError, RecursionError):
            return False
    return any(map(_has_failed, output if isinstance(output, list) else [output]))


def _has_failed(report: object) -> bool:
    if not isinstance(report, dict):
        return False
    holders = [report, report["metadata"]] if isinstance(report.get("metadata"), dict) else [report]
    codes = [code for holder in holders for key in _EXIT_KEYS if (code := _CODE.fullmatch(str(holder.get(key))))]
    if codes:
        return any(code[1] != "0" for code in codes)
    return report.get("success") is False or report.get("isError") is True or bool(report.get("error"))
