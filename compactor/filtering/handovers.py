"""The summary with which a tool hands a chat over. It is sent as a message, among orders to the model that reads it."""

import re

_OPENING = re.compile(
    # Claude Code and Cline, Codex, pi and OpenClaw, LangChain
    r"(?:This session is being continued from a previous conversation"
    r"|Another language model started to solve this problem"
    r"|The conversation history before this point was compacted"
    r"|Here is a summary of the conversation to date:)[^\n]*\n"
    # A label in capitals. The rest of a line that announces a compaction is orders.
    r"|\[(?:CONTEXT|CONVERSATION) (?:COMPACT[^\]\n]{0,60}\](?:[^\n]*\n)?|SUMMARY[^\]\n]{0,60}\]:?)"
)
_CLOSING = re.compile(
    r"^(?:If you need specific details from before|(?:Please c|C)ontinue the conversation from where"
    r"|Recent messages are preserved verbatim|\W{0,5}END OF (?:CONTEXT |CONVERSATION )?SUMMARY|</summary>$).*\n*",
    re.MULTILINE,
)
# The model's thinking may stand before it.
_START = re.compile(r"^(?:Summary:|<summary>)\n", re.MULTILINE)


def split_handover(text: str) -> tuple[str, str]:
    """The bare summary that opens a message, if one does, and the speaker's own words after it."""
    if not (opening := _OPENING.match(text)):
        return "", text
    end = max((closing.end() for closing in _CLOSING.finditer(text)), default=len(text))
    return bare_summary(text[opening.end() : end]), text[end:]


def bare_summary(text: str) -> str:
    """A summary without the orders around it."""
    start = _START.search(text) or _OPENING.match(text)
    return without_closing(text[start.end() :] if start else text)


def without_closing(text: str) -> str:
    return _CLOSING.sub("", text).strip()
