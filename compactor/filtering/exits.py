"""Whether a tool's output is wrapped in a report of failure. Only the wrapper counts, never what the tool printed."""

import json
import re

_EXIT_KEYS = ("exit_code", "exitCode", "returncode", "return_code", "exit")
_OPENING = re.compile(r"(?:Error: )?Exit code:? (-?\d+)|<returncode>(-?\d+)<", re.IGNORECASE)
_CLOSING = re.compile(
    r"(?:^Exit Code: |\[(?:The command completed|Command finished) with exit code )(-?\d+)\.?\]?"
    r"(?:\n(?:Signal|Background PIDs|Process Group PGID): .*|\n?</\w+>)*\s*\Z",
    re.MULTILINE,
)
_CODE = re.compile(r"(-?\d+)(?:\.0)?")
_EDGE = 300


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
