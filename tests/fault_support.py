"""Ways to set a few messages in a long made-up chat and to look at its summary."""

from support import assistant, long_chat, user

from compactor.summary.parse import parse_summary

OPEN, CLOSE = "[IDENTITY BLOCK - DO NOT SUMMARIZE]", "[/IDENTITY BLOCK]"


def around(*middle):
    return [*long_chat(3, seed=1), *middle, *long_chat(40, seed=2)]


def said(text):
    return around(user(text), assistant("Understood, thanks."))


def identity(summary):
    return parse_summary(summary).identity.render().partition("\n")[2].rpartition("\n")[0]


def call(number, name, arguments, output="ok", *, failed=False):
    return [
        assistant([{"type": "tool_use", "id": f"t{number}", "name": name, "input": arguments}]),
        user([{"type": "tool_result", "tool_use_id": f"t{number}", "content": output, "is_error": failed}]),
    ]
