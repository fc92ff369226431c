"""Agents with no tool API: a reply ends in a command, and its output comes back as a user message.

A person who pastes output looks much the same, so a message counts as output only if the harness marked it,
or if it is wrapped from end to end in a harness's envelope and most of the chat goes that way.
"""

import re
from typing import Any

from compactor.filtering import Tags, fields_of, inside
from compactor.formats.blocks import SPEAKERS, SYSTEM_ROLES, text_of
from compactor.formats.fields import as_text, dig, keyword
from compactor.patterns import lazy_pattern

Item = dict[str, Any]
# What a reply says, and the calls that it ends in.
Step = tuple[str, list[Item]]

LEAST_STEPS = 2
LEAST_SHARE = 2 / 3

_ENVELOPE = lazy_pattern(
    r"<returncode>-?\d+</returncode>.*</output(?:_tail)?>|EXECUTION RESULT of \[.*|OBSERVATION:\n.*"
    r"|(?:.*\n)?\(Current directory: [^\n]*\)\nbash-\$",
    re.DOTALL,
)
_TOOL_CALL = Tags("tool_call")
_FUNCTION = lazy_pattern(r"<function=([\w.-]+)>")
_PARAMETER = lazy_pattern(r"<parameter=(\w+)>([^<]*(?:<(?!/?parameter)[^<]*)*)</parameter>")
_REACT = lazy_pattern(r"^Action: *([\w.-]+)\s*\nAction Input:", re.MULTILINE)
_SUBMITS = lazy_pattern(r"submit$|echo (?:COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT)\b")


def with_real_calls(messages: list[Item]) -> list[Item]:
    """The messages, with commands and their output as the calls and results that they are."""
    roles = [SPEAKERS.get(keyword(message.get("role"))) for message in messages]
    replies = [index for index in range(1, len(messages)) if roles[index - 1 : index + 1] == ["assistant", "user"]]
    outputs = {index for index in replies if _is_marked_output(messages[index - 1], messages[index])}
    if any(keyword(message.get("role")) in SYSTEM_ROLES for message in messages[:1]):
        wrapped = {index for index in replies if _is_wrapped_output(messages[index - 1], messages[index])}
        if len(wrapped) >= max(LEAST_STEPS, LEAST_SHARE * len(replies)):
            outputs |= wrapped
    if not outputs:
        return messages
    changed = list(messages)
    for index, message in enumerate(messages):
        if index in outputs:
            changed[index] = {**message, "role": "tool"}
        elif message.get("is_demo") is True:
            changed[index] = {"role": "tool", "content": message.get("content"), "tool_call_id": ""}
        elif roles[index] == "assistant" and (step := _step(message)):
            submits = step[1][0].get("name") == "submit"
            # What a harness prints after the submission has no envelope.
            if submits and index + 2 == len(messages) and _text(messages[-1]).startswith("diff --git "):
                outputs.add(index + 1)
            if submits or index + 1 in outputs or index + 1 == len(messages):
                changed[index] = {**message, "content": step[0], "tool_calls": step[1]}
    return changed


def _text(message: Item) -> str:
    return text_of(message.get("content")).strip()


def _is_marked_output(reply: Item, message: Item) -> bool:
    if "thought" in reply and as_text(reply.get("action")):
        return True
    if message.get("message_type") == "observation" or dig(message, "extra", "returncode") is not None:
        return True
    text = _text(message)
    return text.startswith("<tool_response>") and text.endswith("</tool_response>") and _step(reply) is not None


def _is_wrapped_output(reply: Item, message: Item) -> bool:
    text = _text(message)
    if text.startswith("Observation:"):
        return _REACT.search(_text(reply)) is not None
    return _ENVELOPE.fullmatch(text) is not None and _step(reply) is not None


def _step(reply: Item) -> Step | None:
    if reply.get("tool_calls"):
        return None
    text = _text(reply)
    if function := _FUNCTION.search(text):
        arguments = {name: value.strip() for name, value in _PARAMETER.findall(text, function.end())}
        said = text[: function.start()].rstrip().removesuffix("<tool_call>")
        return said.rstrip(), [{"name": function[1], "arguments": arguments}]
    pieces = _TOOL_CALL.split(text)
    if calls := [fields_of(inside(piece)) for tag, piece in pieces if tag]:
        return "\n\n".join(piece for tag, piece in pieces if not tag), calls
    if action := _REACT.search(text):
        return text[: action.start()].rstrip(), [{"name": action[1], "arguments": text[action.end() :].strip()}]
    rest, _, after = f"\n{text}".rpartition("\n```")
    before, fence, block = rest.rpartition("\n```")
    if command := as_text(reply.get("action")).strip() or (block.partition("\n")[2].strip() if fence else ""):
        return f"{before}{after}".strip() if fence else text, [_shell_call(command)]
    return None


def _shell_call(command: str) -> Item:
    if _SUBMITS.match(command):
        return {"name": "submit"}
    match command.partition("\n")[0].split():
        case ["open" | "create" as name, path, *_]:
            return {"name": name, "arguments": {"path": path.strip("\"'")}}
        case ["edit" | "insert" as name, *_]:
            return {"name": name, "arguments": {"text": command}}
    return {"name": "bash", "arguments": {"command": command}}
