"""Calls that stay real calls, in each API's shape. The chats are made up."""

import json

import pytest
from support import long_chat, run, save

from compactor import compact

KEY = "sk-proj-" + "Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6kL9n"
THOUGHT = "a private thought"


def openai(role, text=None, key=None):
    if role == "call":
        call = {"id": key, "type": "function", "function": {"name": "ship", "arguments": json.dumps({"id": key})}}
        return [{"role": "assistant", "content": None, "reasoning_content": THOUGHT, "tool_calls": [call]}]
    return [{"role": "tool", "tool_call_id": key, "content": text} if key else {"role": role, "content": text}]


def anthropic(role, text=None, key=None):
    if role == "call":
        call = {"type": "tool_use", "id": key, "name": "ship", "input": {"id": key}}
        return [{"role": "assistant", "content": [{"type": "thinking", "thinking": THOUGHT}, call]}]
    return [{"role": role, "content": [{"type": "tool_result", "tool_use_id": key, "content": text}] if key else text}]


def responses(role, text=None, key=None):
    if role == "call":
        call = {"type": "function_call", "call_id": key, "name": "ship", "arguments": json.dumps({"id": key})}
        return [{"type": "reasoning", "summary": [{"text": THOUGHT}]}, call]
    return [
        {"type": "function_call_output", "call_id": key, "output": text} if key else {"role": role, "content": text}
    ]


def gemini(role, text=None, key=None):
    if role == "call":
        call = {"functionCall": {"name": "ship", "args": {"id": key}}, "thoughtSignature": "c2ln"}
        return [{"role": "model", "parts": [{"thought": True, "text": THOUGHT}, call]}]
    part = {"functionResponse": {"name": "ship", "response": {"output": text}}} if key else {"text": text}
    return [{"role": "user" if role == "user" else "model", "parts": [part]}]


def bedrock(role, text=None, key=None):
    if role == "call":
        call = {"toolUse": {"toolUseId": key, "name": "ship", "input": {"id": key}}}
        return [{"role": "assistant", "content": [{"reasoningContent": {"reasoningText": {"text": THOUGHT}}}, call]}]
    block = {"toolResult": {"toolUseId": key, "content": [{"text": text}]}} if key else {"text": text}
    return [{"role": role, "content": [block]}]


def langchain(role, text=None, key=None):
    if role == "call":
        calls = [{"name": "ship", "args": {"id": key}, "id": key}]
        data = {"content": "", "tool_calls": calls, "additional_kwargs": {"reasoning_content": THOUGHT}}
        return [{"type": "ai", "data": data}]
    kind = "tool" if key else "human" if role == "user" else "ai"
    return [{"type": kind, "data": {"content": text, "tool_call_id": key}}]


def pydantic_ai(role, text=None, key=None):
    if role == "call":
        call = {"part_kind": "tool-call", "tool_name": "ship", "args": {"id": key}, "tool_call_id": key}
        return [{"kind": "response", "parts": [{"part_kind": "thinking", "content": THOUGHT}, call]}]
    kind = "tool-return" if key else "user-prompt" if role == "user" else "text"
    part = {"part_kind": kind, "content": text, "tool_call_id": key}
    return [{"kind": "request" if role == "user" else "response", "parts": [part]}]


def ai_sdk(role, text=None, key=None):
    if role == "call":
        call = {"type": "tool-call", "toolCallId": key, "toolName": "ship", "input": {"id": key}}
        return [{"role": "assistant", "content": [{"type": "reasoning", "text": THOUGHT}, call]}]
    result = {"type": "tool-result", "toolCallId": key, "output": {"type": "text", "value": text}}
    return [{"role": "tool", "content": [result]} if key else {"role": role, "content": text}]


SHAPES = pytest.mark.parametrize(
    "shape", [openai, anthropic, responses, gemini, bedrock, langchain, pydantic_ai, ai_sdk]
)


def step(shape, number):
    key = f"parcel_{number}"
    return [*shape("call", key=key), *shape("user", f"{key} went out, signed with {KEY}. " + "Fine. " * 400, key)]


def shipping(shape):
    said = [item for m in long_chat() for item in shape(m["role"], m["content"])]
    return [*said, *shape("user", "Ship all parcels."), *(item for n in range(1, 5) for item in step(shape, n))]


def split(messages):
    """The hand-over, and what follows it."""
    (place,) = (place for place, message in enumerate(messages) if "# Task in progress" in json.dumps(message))
    return json.dumps(messages[place]), messages[place + 1 :]


@SHAPES
def test_a_call_that_awaits_its_result_stays_a_real_call(shape):
    first = compact([*shipping(shape), *shape("call", key="parcel_5")]).messages
    task, (pending,) = split(first)
    assert "parcel_4" in task and "parcel_5" not in task
    assert "parcel_5" in json.dumps(pending) and THOUGHT not in json.dumps(first)
    task, after = split(compact([*first, step(shape, 5)[-1]]).messages)
    assert not after
    assert all(f"used ship `id=parcel_{n}`" in task for n in range(1, 6))


@SHAPES
def test_kept_steps_are_masked_and_count_as_handover(shape):
    result = compact(shipping(shape), keep_steps=2)
    task, after = split(result.messages)
    text = json.dumps(after)
    assert len(after) == 4 and "parcel_3 went out" in text and "parcel_4 went out" in text
    assert "parcel_2" in task and "parcel_3" not in task and "Last step" not in task
    assert KEY not in text and THOUGHT not in text
    assert result.tokens.handover > 1600 and 0.3 <= result.tokens.ratio <= 0.4


def test_kept_steps_give_way_to_a_limit():
    result = compact(shipping(openai), keep_steps=4, fit=2000)
    task, after = split(result.messages)
    assert result.tokens.result <= 2000 and len(after) == 2 and "parcel_3" in task


def test_parallel_calls_stay_together_while_one_awaits_its_result():
    (both,), (other,) = openai("call", key="parcel_5"), openai("call", key="parcel_6")
    both["tool_calls"] += other["tool_calls"]
    answered = openai("user", "It went out.", "parcel_5")
    _, after = split(compact([*shipping(openai), both, *answered]).messages)
    assert after[0]["tool_calls"] == both["tool_calls"] and after[1:] == answered


def test_a_conversion_lists_a_pending_call_as_unfinished(tmp_path):
    source = save(tmp_path / "chat.json", [*shipping(openai), *openai("call", key="parcel_5")])
    assert "tried to use ship `id=parcel_5` (#86 unfinished)" in run(source, "--to", "markdown", "-o", "-").out


def test_a_result_with_real_calls_is_known_as_a_finished_result(tmp_path):
    save(tmp_path / "chat.json", [*shipping(openai), *openai("call", key="parcel_5")])
    assert run(tmp_path, "--keep-steps", 1, "--json").report["status"] == "written"
    assert run(tmp_path, "--keep-steps", 1, "--json").report["status"] == "up-to-date"
