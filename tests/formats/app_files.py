"""One made-up chat, as each app would save it.

What must never reach a result is marked: LEAK in text that is no speech, and "old-" in ids.
"""

import json
from itertools import pairwise

from support import long_chat

ASK = "Why does the nightly export stop at 4,096 rows? Café orders are missing."
LOOKING = "I will run the export test."
ANSWER = " ".join(message["content"] for message in long_chat(12, seed=3)[1::2])
FOLLOW_UP = "Raise the limit to 10,000."
DONE = "The limit is now 10,000."
SYSTEM = "Answer as a careful engineer."
SPOKEN = [("user", ASK), ("assistant", LOOKING), ("assistant", ANSWER), ("user", FOLLOW_UP), ("assistant", DONE)]
COMMAND = "pytest tests/test_export.py"
ARGUMENTS = {"command": COMMAND}
OUTPUT = "LEAK output of the export test"
THOUGHT, DEAD, INJECTED = "LEAK thought", "LEAK dead branch", "LEAK injected"
TIME, SECONDS = "2026-03-04T10:00:00Z", 1772618400
REST = SPOKEN[2:]


def text(words, kind="text"):
    return {"type": kind, "text": words}


def anthropic_messages():
    call = {"type": "tool_use", "id": "old-c", "name": "Bash", "input": ARGUMENTS}
    result = {"type": "tool_result", "tool_use_id": "old-c", "content": OUTPUT, "is_error": True}
    return [
        {"role": "user", "content": [text(ASK)]},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": THOUGHT}, text(LOOKING), call]},
        {"role": "user", "content": [result]},
        *({"role": role, "content": [text(words)]} for role, words in REST),
    ]


def claude_line(own, parent, role, content, **more):
    message = {"role": role, "content": content, "id": more.pop("reply", own)}
    shared = {"sessionId": "old-s", "cwd": "/srv/shop", "timestamp": TIME}
    return {"type": role, "uuid": own, "parentUuid": parent, **shared, "message": message, **more}


def claude_code():
    lines = [
        claude_line(f"old-{n}", f"old-{n - 1}" if n else None, message["role"], message["content"])
        for n, message in enumerate(anthropic_messages())
    ]
    lines[0]["message"]["content"].append(text(f"<system-reminder>{INJECTED}</system-reminder>"))
    lines.insert(4, claude_line("old-dead", "old-3", "user", DEAD))
    return [
        {"type": "summary", "summary": "Export"},
        *lines,
        claude_line("old-x", None, "user", DEAD, isSidechain=True),
    ]


def response_message(role, words):
    return {
        "type": "message",
        "role": role,
        "content": [text(words, "output_text" if role == "assistant" else "input_text")],
    }


def response_items():
    return [
        response_message("user", ASK),
        {"type": "reasoning", "id": "old-r", "summary": [text(THOUGHT, "summary_text")]},
        response_message("assistant", LOOKING),
        {"type": "function_call", "name": "shell", "call_id": "old-c", "arguments": json.dumps(ARGUMENTS)},
        {"type": "function_call_output", "call_id": "old-c", "output": f"Exit code: 1\nOutput:\n{OUTPUT}"},
        *(response_message(role, words) for role, words in REST),
    ]


def rollout(*payloads, cwd="/srv/shop"):
    meta = {"id": "old-s", "session_id": "old-s", "cwd": cwd, "history_mode": "paginated"}
    kinds = ["event_msg" if item["type"] == "thread_rolled_back" else "response_item" for item in payloads]
    lines = zip(["session_meta", *kinds], [meta, *payloads], strict=True)
    return [{"timestamp": TIME, "type": kind, "payload": payload} for kind, payload in lines]


def codex():
    context = response_message("user", f"<environment_context>{INJECTED}</environment_context>")
    undone = [response_message("user", DEAD), response_message("assistant", DEAD)]
    return rollout(context, *response_items(), *undone, {"type": "thread_rolled_back", "num_turns": 1})


def gemini_contents():
    reply = {"functionResponse": {"name": "shell", "response": {"error": OUTPUT}}}
    call = {"functionCall": {"name": "shell", "args": ARGUMENTS}}
    return [
        {"role": "user", "parts": [{"text": ASK}]},
        {"role": "model", "parts": [{"text": THOUGHT, "thought": True}, {"text": LOOKING}, call]},
        {"role": "user", "parts": [reply]},
        *({"role": role.replace("assistant", "model"), "parts": [{"text": words}]} for role, words in REST),
    ]


def gemini_cli():
    said = [("user", f"<session_context>{INJECTED}</session_context>"), *SPOKEN, ("user", DEAD)]
    messages = [
        {"id": f"old-{n}", "timestamp": TIME, "type": role.replace("assistant", "gemini"), "content": words}
        for n, (role, words) in enumerate(said)
    ]
    result = {"functionResponse": {"id": "old-c", "response": {"output": f"Output: {OUTPUT}\nExit Code: 1"}}}
    call = {"id": "old-c", "name": "run_shell_command", "args": ARGUMENTS, "status": "success", "result": [result]}
    updated = {**messages[2], "thoughts": [{"description": THOUGHT}], "toolCalls": [call]}
    messages[5]["content"] = DEAD
    changes = [{"$rewindTo": "old-6"}, {"$patch": {"updates": [{"id": "old-5", "content": [{"text": DONE}]}]}}]
    return [{"sessionId": "old-s", "projectHash": "abc"}, *messages, updated, *changes]


def gemini_checkpoint():
    setup = f"This is the Gemini CLI. We are setting up the context for our chat.\n{INJECTED}"
    opening = [
        {"role": "user", "parts": [{"text": setup}]},
        {"role": "model", "parts": [{"text": "Got it. Thanks for the context!"}]},
    ]
    return {"history": opening + gemini_contents(), "authType": "oauth-personal"}


def opencode():
    messages = [
        {"info": {"id": f"old-{n}", "role": role, "time": {"created": SECONDS * 1000}}, "parts": [text(words)]}
        for n, (role, words) in enumerate([*SPOKEN, ("user", DEAD)])
    ]
    state = {"status": "completed", "input": ARGUMENTS, "output": OUTPUT, "metadata": {"exit": 1}}
    messages[0]["info"]["summary"] = {"diffs": [{"after": OUTPUT}]}
    messages[0]["parts"].append({**text(INJECTED), "synthetic": True})
    messages[1]["parts"] += [text(THOUGHT, "reasoning"), {"type": "tool", "tool": "bash", "state": state}]
    return {"info": {"id": "old-s", "title": "Export", "revert": {"messageID": "old-5"}}, "messages": messages}


def copilot():
    terminal = {"commandLine": {"original": COMMAND}, "terminalCommandState": {"exitCode": 1}}
    call = {"kind": "toolInvocationSerialized", "toolId": "run_in_terminal", "toolSpecificData": terminal}
    response = [{"kind": "thinking", "value": THOUGHT}, {"value": LOOKING}, call, {"value": ANSWER}]
    metadata = {"renderedUserMessage": INJECTED, "toolCallResults": {"old-c": {"content": [{"value": OUTPUT}]}}}
    requests = [
        {"requestId": "old-1", "message": {"text": ASK}, "response": response, "result": {"metadata": metadata}},
        {"requestId": "old-2", "message": {"text": FOLLOW_UP}, "response": [{"value": DONE}]},
    ]
    return {"responderUsername": "GitHub Copilot", "sessionId": "old-s", "requests": requests}


def copilot_log():
    state = copilot()
    last = state["requests"].pop()
    return [
        {"kind": 0, "v": state},
        {"kind": 2, "k": ["requests"], "v": [{"requestId": "old-3", "message": {"text": DEAD}}]},
        {"kind": 2, "k": ["requests"], "v": [{**last, "response": []}], "i": 1},
        {"kind": 1, "k": ["requests", 1, "response"], "v": last["response"]},
    ]


def cline():
    details = text(f"<environment_details>\n{INJECTED}\n</environment_details>")
    call = f"<execute_command>\n<command>{COMMAND}</command>\n</execute_command>"
    feedback = f"The user has provided feedback on the results.\n<feedback>\n{FOLLOW_UP}\n</feedback>"
    contents = [
        [text(f"<task>\n{ASK}\n</task>"), details],
        [text(f"<thinking>{THOUGHT}</thinking>\n{LOOKING}\n{call}")],
        [text(f"[execute_command for '{COMMAND}'] Result:"), text(f"The tool execution failed: {OUTPUT}"), details],
        [text(f"<attempt_completion>\n<result>\n{ANSWER}\n</result>\n</attempt_completion>")],
        [text("[attempt_completion] Result:"), text(feedback), details],
        [{"type": "tool_use", "id": "old-c", "name": "attempt_completion", "input": {"result": DONE}}],
    ]
    return [{"role": ("user", "assistant")[n % 2], "content": content} for n, content in enumerate(contents)]


def continue_session():
    history = [{"message": {"role": role, "content": words}, "contextItems": []} for role, words in SPOKEN]
    call = {"id": "old-c", "function": {"name": "run_terminal_command", "arguments": json.dumps(ARGUMENTS)}}
    state = {"toolCallId": "old-c", "toolCall": call, "status": "errored", "output": [{"content": OUTPUT}]}
    history[1] |= {"toolCallStates": [state], "reasoning": {"text": THOUGHT}, "promptLogs": [INJECTED]}
    return {"sessionId": "old-s", "title": "Export", "history": history}


def chatgpt():
    def message(role, words, kind="text", **more):
        return {
            "author": {"role": role},
            "create_time": SECONDS,
            "content": {"content_type": kind, "parts": [words]},
            **more,
        }

    custom = {"content_type": "user_editable_context", "user_instructions": SYSTEM}
    messages = [
        None,
        {"author": {"role": "user"}, "content": custom},
        message("user", ASK),
        message("assistant", THOUGHT, "thoughts"),
        message("assistant", LOOKING),
        message("assistant", json.dumps(ARGUMENTS), "code", recipient="container.exec"),
        message("tool", OUTPUT, "system_error"),
        *(message(role, words) for role, words in REST[:2]),
        message("assistant", f"{DONE}\ue200cite\ue202turn0search1\ue201【3†source】"),
    ]
    mapping = {
        f"old-{n}": {"message": body, "parent": f"old-{n - 1}" if n else None} for n, body in enumerate(messages)
    }
    mapping["old-dead"] = {"message": message("assistant", DEAD), "parent": "old-8"}
    return [{"title": "Export", "id": "old-s", "conversation_id": "old-s", "mapping": mapping, "current_node": "old-9"}]


def claude_ai():
    asked, reply, result, *rest = anthropic_messages()
    reply["content"] += result["content"]
    messages = [
        {
            **{"uuid": f"old-{n}", "parent_message_uuid": f"old-{n - 1}", "created_at": TIME, "text": THOUGHT},
            **{"sender": message["role"].replace("user", "human"), "content": message["content"]},
        }
        for n, message in enumerate([asked, reply, *rest])
    ]
    messages.insert(4, {**messages[4], "uuid": "old-dead", "content": [text(DEAD)]})
    return [{"uuid": "old-s", "name": "Export", "summary": OUTPUT, "chat_messages": messages}]


def open_webui():
    arguments = json.dumps(json.dumps(ARGUMENTS)).replace('"', "&quot;")
    result = json.dumps({"error": OUTPUT}).replace('"', "&quot;")
    reply = (
        f'<details type="reasoning" done="true">\n{THOUGHT}\n</details>\n{LOOKING}'
        f'<details type="tool_calls" name="shell" arguments="{arguments}" result="{result}">\n</details>\n{ANSWER}'
    )
    nodes = {
        f"old-{n}": {"id": f"old-{n}", "parentId": f"old-{n - 1}" if n else None, "role": role, "content": words}
        for n, (role, words) in enumerate([SPOKEN[0], ("assistant", reply), *SPOKEN[3:]])
    }
    flat = list(nodes.values())
    nodes["old-dead"] = {**nodes["old-3"], "content": DEAD}
    chat = {"id": "old-s", "params": {"system": SYSTEM}, "history": {"messages": nodes, "currentId": "old-3"}}
    return [{"id": "old-s", "chat": {**chat, "messages": flat}}]


def ai_studio():
    chunks = [{"role": role.replace("assistant", "model"), "text": words} for role, words in SPOKEN]
    chunks.insert(1, {"role": "model", "text": THOUGHT, "isThought": True})
    return {"systemInstruction": {"text": SYSTEM}, "chunkedPrompt": {"chunks": chunks}}


def lm_studio():
    versions = [{"type": "singleStep", "role": role, "content": [text(words)]} for role, words in SPOKEN]
    steps = [{"style": {"type": "thinking"}, "content": [text(THOUGHT)]}, {"content": [text(LOOKING)]}]
    versions[1] = {"type": "multiStep", "role": "assistant", "steps": steps}
    retried = {"role": "assistant", "content": [text(DEAD)]}
    messages = [{"versions": [retried, version], "currentlySelected": 1} for version in versions]
    return {"name": "Export", "systemPrompt": SYSTEM, "messages": messages}


def sillytavern():
    lines = [
        {"name": role.title(), "is_user": role == "user", "mes": words, "swipes": [DEAD, words], "extra": {}}
        for role, words in SPOKEN
    ]
    lines[1]["extra"] = {"reasoning": THOUGHT}
    header = {"user_name": "User", "character_name": "Assistant", "chat_metadata": {"integrity": "old-s"}}
    return [header, *lines, {"name": "System", "is_user": False, "is_system": True, "mes": INJECTED}]


def sharegpt():
    turns = [{"from": "human" if role == "user" else "gpt", "value": words} for role, words in SPOKEN]
    call = {"from": "function_call", "value": json.dumps({"name": "shell", "arguments": ARGUMENTS})}
    turns[2:2] = [call, {"from": "observation", "value": json.dumps({"exit_code": 1, "output": OUTPUT})}]
    return [{"id": "old-s", "system": SYSTEM, "conversations": turns}]


def langchain():
    kinds = {"user": "human", "assistant": "ai", "system": "system"}
    items = [
        {"type": kinds[role], "data": {"content": words, "id": "old-m"}}
        for role, words in [("system", SYSTEM), *SPOKEN]
    ]
    items[2]["data"]["tool_calls"] = [{"name": "shell", "args": ARGUMENTS, "id": "old-c"}]
    items[2]["data"]["additional_kwargs"] = {"reasoning_content": THOUGHT}
    items.insert(3, {"type": "tool", "data": {"content": OUTPUT, "tool_call_id": "old-c", "status": "error"}})
    return items


def swe_agent():
    messages = [{"role": role, "content": words} for role, words in [("system", SYSTEM), *SPOKEN]]
    messages[2] |= {"content": f"{LOOKING}\n```\n{COMMAND}\n```", "thought": LOOKING, "action": COMMAND}
    messages.insert(3, {"role": "user", "content": f"<returncode>1</returncode>\n<output>{OUTPUT}</output>"})
    return {"history": messages, "trajectory": [{"observation": OUTPUT}], "info": {"submission": OUTPUT}}


def pi_entries(*entries):
    """A session from entries; one with a role is a message."""
    entries = [{"type": "message", "message": entry} if "role" in entry else entry for entry in entries]
    return [{"type": "session", "version": 3, "id": "old-s", "timestamp": TIME, "cwd": "/srv/shop"}] + [
        {"id": f"old-{n}", "parentId": f"old-{n - 1}" if n else None, "timestamp": TIME, **entry}
        for n, entry in enumerate(entries)
    ]


def pi():
    call = {"type": "toolCall", "id": "old-c", "name": "bash", "arguments": ARGUMENTS}
    lines = pi_entries(
        {"type": "model_change", "provider": "local", "modelId": "big"},
        {"role": "user", "content": ASK},
        {"type": "custom_message", "content": INJECTED},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": THOUGHT}, text(LOOKING), call]},
        {"role": "toolResult", "toolCallId": "old-c", "content": [text(OUTPUT)], "isError": True},
        *({"role": role, "content": [text(words)]} for role, words in REST),
    )
    lines.insert(-1, {**lines[-1], "id": "old-dead", "message": {"role": "assistant", "content": [text(DEAD)]}})
    return lines


def copilot_events(*events):
    start = ("session.start", {"sessionId": "old-s", "selectedModel": "big", "context": {"cwd": "/srv/shop"}})
    return [{"type": kind, "data": data, "id": "old-e", "timestamp": TIME} for kind, data in (start, *events)]


def copilot_cli():
    call = {"toolCallId": "old-c", "name": "bash", "arguments": ARGUMENTS}
    result = {"content": f"{OUTPUT}\n<exited with exit code 1>"}
    return copilot_events(
        ("user.message", {"content": ASK, "transformedContent": INJECTED}),
        ("user.message", {"content": INJECTED, "source": "skill-export"}),
        ("assistant.message", {"content": LOOKING, "reasoningText": THOUGHT, "toolRequests": [call]}),
        ("assistant.message", {"content": DEAD, "parentToolCallId": "old-c"}),
        ("tool.execution_complete", {"toolCallId": "old-c", "success": True, "result": result}),
        *((f"{role}.message", {"content": words}) for role, words in REST),
    )


def qwen_lines(*lines):
    shared = {"sessionId": "old-s", "cwd": "/srv/shop", "timestamp": TIME}
    return [
        {"uuid": f"old-{n}", "parentUuid": f"old-{n - 1}" if n else None, **shared, **line}
        for n, line in enumerate(lines)
    ]


def qwen_code():
    kinds = ("user", "assistant", "tool_result", "assistant", "user", "assistant")
    turns = [{"type": kind, "message": turn} for kind, turn in zip(kinds, gemini_contents(), strict=True)]
    turns[1]["model"] = "big"
    notice = {"type": "user", "provenance": "system", "message": {"parts": [{"text": INJECTED}]}}
    undone = {"type": "user", "message": {"parts": [{"text": DEAD}]}}
    return qwen_lines(*turns, notice, undone, {"type": "system", "subtype": "rewind", "parentUuid": "old-6"})


def cursor():
    def content(role, words):
        return [
            text(
                f"<timestamp>{INJECTED}</timestamp>\n<user_query>\n{words}\n</user_query>" if role == "user" else words
            )
        ]

    lines = [{"role": role, "message": {"content": content(role, words)}} for role, words in SPOKEN]
    call = {"type": "tool_use", "name": "Shell", "input": ARGUMENTS}
    lines[1]["message"]["content"] = [text(f"{LOOKING}\n\n[REDACTED]"), call]
    return [*lines, {"type": "turn_ended", "status": "success"}]


def opencode_2():
    messages = [
        {"id": f"old-{n}", "type": role, "time": {"created": SECONDS * 1000}}
        | ({"text": words} if role == "user" else {"content": [text(words)]})
        for n, (role, words) in enumerate([*SPOKEN, ("user", DEAD)])
    ]
    state = {"status": "error", "input": ARGUMENTS, "error": {"message": OUTPUT}}
    messages[1]["content"] += [
        text(THOUGHT, "reasoning"),
        {"type": "tool", "id": "old-c", "name": "shell", "state": state},
    ]
    messages[2:2] = [{"type": "synthetic", "text": INJECTED}, {"type": "idle"}]
    info = {"id": "old-s", "title": "Export", "location": {"directory": "/srv/shop"}, "revert": {"messageID": "old-5"}}
    return {"info": {**info, "model": {"id": "big", "providerID": "local"}}, "messages": messages}


def ui_messages():
    call = {
        "type": "tool-shell",
        "toolCallId": "old-c",
        "input": ARGUMENTS,
        "state": "output-error",
        "errorText": OUTPUT,
    }
    reply = [text(THOUGHT, "reasoning"), text(LOOKING), call, {"type": "step-start"}, text(ANSWER)]
    turns = [("user", [text(ASK)]), ("assistant", reply), *((role, [text(words)]) for role, words in SPOKEN[3:])]
    return [{"id": "old-m", "role": role, "parts": parts} for role, parts in [("system", [text(SYSTEM)]), *turns]]


def model_messages():
    messages = [{"role": role, "content": words} for role, words in [("system", SYSTEM), *SPOKEN]]
    call = {"toolCallId": "old-c", "toolName": "shell"}
    messages[2]["content"] = [
        text(THOUGHT, "reasoning"),
        text(LOOKING),
        {"type": "tool-call", **call, "input": ARGUMENTS},
    ]
    result = {"type": "tool-result", **call, "output": {"type": "error-text", "value": OUTPUT}}
    messages.insert(3, {"role": "tool", "content": [result]})
    return messages


def bedrock():
    messages = [{"role": role, "content": [{"text": words}]} for role, words in SPOKEN]
    messages[0]["content"].append({"cachePoint": {"type": "default"}})
    messages[1]["content"] += [
        {"reasoningContent": {"reasoningText": {"text": THOUGHT}}},
        {"toolUse": {"toolUseId": "old-c", "name": "shell", "input": ARGUMENTS}},
    ]
    result = {"toolUseId": "old-c", "content": [{"json": {"log": OUTPUT}}], "status": "error"}
    messages.insert(2, {"role": "user", "content": [{"toolResult": result}]})
    return {"modelId": "big", "system": [{"text": SYSTEM}], "messages": messages}


def pydantic_ai():
    def part(kind, content):
        return {"part_kind": kind, "content": content}

    messages = [
        {"kind": "request", "parts": [part("user-prompt", [words])], "run_id": "old-r"}
        if role == "user"
        else {"kind": "response", "parts": [part("text", words)], "model_name": "big"}
        for role, words in SPOKEN
    ]
    call = {"tool_name": "shell", "tool_call_id": "old-c"}
    messages[0]["parts"].insert(0, part("system-prompt", SYSTEM))
    messages[1]["parts"] += [
        part("thinking", THOUGHT),
        {"part_kind": "tool-call", **call, "args": json.dumps(ARGUMENTS)},
    ]
    messages.insert(2, {"kind": "request", "parts": [part("retry-prompt", OUTPUT) | call]})
    return messages


def librechat():
    messages = [
        {"messageId": f"old-{n}", "parentMessageId": f"old-{n - 1}", "isCreatedByUser": role == "user", "text": words}
        for n, (role, words) in enumerate(SPOKEN)
    ]
    call = {"id": "old-c", "name": "shell", "args": json.dumps(ARGUMENTS), "output": f"Error processing tool: {OUTPUT}"}
    parts = [{"type": "think", "think": THOUGHT}, text(LOOKING), {"type": "tool_call", "tool_call": call}]
    messages[1] |= {"text": "", "content": parts, "model": "big"}
    for parent, child in pairwise(messages):
        parent["children"] = [{**child, "messageId": f"{child['messageId']}-dead", "text": DEAD}, child]
    options = {"promptPrefix": SYSTEM}
    return {"conversationId": "old-s", "title": "Export", "options": options, "messagesTree": messages[:1]}


# A file's name, its format and its content.
FILES = {
    "claude.jsonl": ("claude-code", claude_code()),
    "rollout.jsonl": ("codex", codex()),
    "session-1.jsonl": ("gemini-cli", gemini_cli()),
    "checkpoint-a.json": ("gemini-checkpoint", gemini_checkpoint()),
    "opencode.json": ("opencode", opencode()),
    "copilot.json": ("copilot-chat", copilot()),
    "copilot.jsonl": ("copilot-chat", copilot_log()),
    "cline.json": ("cline", cline()),
    "continue.json": ("continue", continue_session()),
    "chatgpt.json": ("chatgpt", chatgpt()),
    "claude.json": ("claude-ai", claude_ai()),
    "webui.json": ("open-webui", open_webui()),
    "studio": ("ai-studio", ai_studio()),
    "1.conversation.json": ("lm-studio", lm_studio()),
    "tavern.jsonl": ("sillytavern", sillytavern()),
    "sharegpt.json": ("sharegpt", sharegpt()),
    "langchain.json": ("langchain", langchain()),
    "responses.json": (
        "openai-responses",
        {"instructions": SYSTEM, "previous_response_id": "old-s", "input": response_items()},
    ),
    "gemini.json": ("gemini-api", {"systemInstruction": {"parts": [{"text": SYSTEM}]}, "contents": gemini_contents()}),
    "anthropic.json": ("anthropic", {"system": SYSTEM, "messages": anthropic_messages()}),
    "pi.jsonl": ("pi", pi()),
    "events.jsonl": ("copilot-cli", copilot_cli()),
    "qwen.jsonl": ("qwen-code", qwen_code()),
    "cursor.jsonl": ("cursor", cursor()),
    "opencode-2.json": ("opencode-2", opencode_2()),
    "ui-messages.json": ("ai-sdk", ui_messages()),
    "model-messages.json": ("ai-sdk", model_messages()),
    "bedrock.json": ("bedrock", bedrock()),
    "pydantic.json": ("pydantic-ai", pydantic_ai()),
    "librechat.json": ("librechat", librechat()),
    "run.traj": ("openai", swe_agent()),
}


def as_text(name, value):
    if name.endswith(".jsonl"):
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in value)
    return json.dumps(value, ensure_ascii=False, indent=1)


def write_file(folder, name, value=None):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(as_text(name, FILES[name][1] if value is None else value), encoding="utf-8")
    return folder / name
