"""Prompts typed while Claude Code was working. Some releases log them only as changes to their queue."""

from compactor.filtering import fields_of
from compactor.formats.blocks import text_of
from compactor.formats.claude_code_branch import Line, is_queued_prompt
from compactor.formats.fields import dig


def with_queued_prompts(lines: list[Line]) -> list[Line]:
    """The lines, with one added wherever the queue handed the agent a prompt that has none of its own."""
    waiting: list[str] = []
    # Each prompt that left the queue in mid-turn, and the number of the line at which it did.
    taken: list[tuple[str, int]] = []
    is_dequeuing = False
    for number, line in enumerate(lines):
        operation = line.get("operation") if line.get("type") == "queue-operation" else None
        if operation == "enqueue":
            if _is_prompt(text := text_of(line.get("content")).strip()):
                waiting.append(text)
        elif operation == "remove":
            taken += [(text, number) for text in waiting]
            waiting = []
        elif operation == "popAll":
            # Taken back for editing.
            waiting = []
        elif operation == "dequeue" or line.get("type") == "assistant":
            is_dequeuing = operation == "dequeue"
        elif is_queued_prompt(line) or (is_dequeuing and line.get("type") == "user"):
            logged = text_of(dig(line, "attachment", "prompt") or dig(line, "message", "content"))
            waiting = [text for text in waiting if text not in logged]
            taken = [(text, place) for text, place in taken if f"\n{text}\n" not in f"\n{logged.strip()}\n"]
    whole = list(lines)
    for text, place in reversed(taken):
        queued = {"type": "queued_command", "prompt": text}
        whole.insert(place, {"type": "attachment", "timestamp": lines[place].get("timestamp"), "attachment": queued})
    return whole


def _is_prompt(text: str) -> bool:
    """Commands, notifications and background tasks pass through the queue too."""
    return bool(text) and not text.startswith(("/", "<")) and "task_id" not in fields_of(text)
