"""In code mode, Codex makes its calls from a script. The script is searched, never run."""

import json
import re
from contextlib import suppress
from typing import Any

from compactor.patterns import lazy_pattern

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
# Strings and comments are matched too, so that what they hold is passed over.
_TOKEN = lazy_pattern(
    rf"""\btools\.(?P<tool>\w+)\s*\(|(?:["']?\b(?P<key>\w+)["']?\s*:\s*)?(?P<string>{_STRING})|//[^\n]*""", re.DOTALL
)
_PATCH = "*** Begin Patch"


def calls_in(script: str) -> list[tuple[str, dict[str, Any]]]:
    """Each tool that the script calls, with the arguments that it spells out."""
    calls: list[tuple[str, dict[str, Any]]] = []
    patches = []
    for token in _TOKEN.finditer(script):
        if token["tool"]:
            calls.append((token["tool"], {}))
        elif token["string"] and (text := _unquoted(token["string"])).lstrip().startswith(_PATCH):
            # It may be named first and applied later.
            patches.append(text)
        elif token["key"] and calls:
            calls[-1][1].setdefault(token["key"], text)
    for tool, arguments in calls:
        if tool == "apply_patch" and patches:
            arguments["patch"] = patches.pop(0)
    return calls


def _unquoted(string: str) -> str:
    with suppress(ValueError):
        return str(json.loads(string))
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), string[1:-1])
