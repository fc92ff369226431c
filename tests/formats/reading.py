"""Short ways to build a log, and to see what is read from a record and written for it."""

import json

from app_files import claude_line

from compactor.formats import NewChat, detect, read_chat


def read(record):
    return read_chat(detect(record), record)


def said(record):
    return [(message.role, message.with_calls()) for message in read(record).messages]


def named(record):
    return [(message.role, message.name, message.text) for message in read(record).messages]


def written(record, messages=None):
    """The record with these messages, or else its own, in place of its history."""
    chat = read(record)
    return detect(record).write(record, NewChat(messages or chat.messages, chat, chat.system, None, "0" * 64))


def use(call_id, name="Bash", **arguments):
    return [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}]


def outcome(call_id, content, **more):
    return [{"type": "tool_result", "tool_use_id": call_id, "content": content, **more}]


def chain(*turns):
    """Claude Code lines from (role, content) or (role, content, further keys)."""
    return [
        claude_line(str(n), str(n - 1) if n else None, role, content, **dict(*more))
        for n, (role, content, *more) in enumerate(turns)
    ]


def call(call_id, name, output, **arguments):
    return [
        {"type": "function_call", "name": name, "call_id": call_id, "arguments": json.dumps(arguments)},
        {"type": "function_call_output", "call_id": call_id, "output": output},
    ]
