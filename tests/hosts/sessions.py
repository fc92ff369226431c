"""Made-up sessions of the three apps, and their events."""

import json
from pathlib import Path

from support import run

HOSTS = ("claude-code", "codex", "pi")
# In a list of messages, where the app compacted.
COMPACTION = {"role": "summary", "content": "They talked about parcels and nothing else."}


def step(command, output, *, failed=False):
    return {"role": "step", "command": command, "output": output, "failed": failed}


def _claude(messages):
    lines = []

    def add(kind, **fields):
        parent = lines[-1]["uuid"] if lines else None
        lines.append({"type": kind, "uuid": f"u{len(lines)}", "parentUuid": parent, "sessionId": "s", **fields})

    for number, message in enumerate(messages):
        if message["role"] == "summary":
            add("system", subtype="compact_boundary", parentUuid=None, logicalParentUuid=lines[-1]["uuid"])
            add("user", isCompactSummary=True, message={"role": "user", "content": message["content"]})
        elif message["role"] == "step":
            call = {"type": "tool_use", "id": f"c{number}", "name": "Bash", "input": {"command": message["command"]}}
            result = {"tool_use_id": f"c{number}", "content": message["output"], "is_error": message["failed"]}
            add("assistant", message={"role": "assistant", "content": [call]})
            add("user", message={"role": "user", "content": [{"type": "tool_result", **result}]})
        else:
            add(message["role"], message=message)
    return lines


def _codex(messages):
    lines = [("session_meta", {"id": "s", "cwd": "/shop"})]
    for number, message in enumerate(messages):
        if message["role"] == "summary":
            reply = {"type": "message", "role": "assistant", "content": message["content"]}
            lines += [("response_item", reply), ("compacted", {"message": f"Its summary:\n{message['content']}"})]
        elif message["role"] == "step":
            call = {"name": "exec_command", "arguments": json.dumps({"cmd": message["command"]})}
            output = f"Process exited with code {int(message['failed'])}\nOutput:\n{message['output']}"
            lines.append(("response_item", {"type": "function_call", "call_id": f"c{number}", **call}))
            lines.append(("response_item", {"type": "function_call_output", "call_id": f"c{number}", "output": output}))
        else:
            content = [{"type": "input_text", "text": message["content"]}]
            lines.append(("response_item", {"type": "message", "role": message["role"], "content": content}))
    return [{"type": kind, "payload": payload} for kind, payload in lines]


def _pi(messages):
    entries = []
    for number, message in enumerate(messages):
        if message["role"] == "summary":
            kept = f"e{len(entries) - 1}"
            entries.append({"type": "compaction", "summary": message["content"], "firstKeptEntryId": kept})
        elif message["role"] == "step":
            call = {
                "type": "toolCall",
                "id": f"c{number}",
                "name": "bash",
                "arguments": {"command": message["command"]},
            }
            result = {"toolCallId": f"c{number}", "content": message["output"], "isError": message["failed"]}
            entries.append({"type": "message", "message": {"role": "assistant", "content": [call]}})
            entries.append({"type": "message", "message": {"role": "toolResult", **result}})
        else:
            entries.append({"type": "message", "message": message})
    linked = [{**entry, "id": f"e{n}", "parentId": f"e{n - 1}" if n else None} for n, entry in enumerate(entries)]
    return [{"type": "session", "version": 3, "id": "s", "cwd": "/shop"}, *linked]


def event_for(host, messages, /, **fields):
    """Saves the session as the app has it when it runs the hook. Only Codex has noted the compaction by then."""
    is_noted = host == "codex" and "source" not in fields
    lines = dict(zip(HOSTS, (_claude, _codex, _pi), strict=True))[host]([*messages, *[COMPACTION] * is_noted])
    path = Path.home() / "my session.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return {"transcript_path": str(path), "source": "compact", **fields}


def hook(host, event, *options):
    done = run("--hook", host, *options, stdin=json.dumps(event))
    assert (done.code, done.err) == (0, "")
    return json.loads(done.out) if done.out else None


def added(host, messages, **fields):
    reply = hook(host, event_for(host, messages, **fields))
    return reply and (reply["addition"] if host == "pi" else reply["hookSpecificOutput"]["additionalContext"])
