"""Tool calls that are really talk: an agent's final answer, its questions, and the user's answers."""

import re
from functools import reduce
from typing import Any

from compactor.filtering.calls import fields_of

# The tool, and the argument that the user is shown as the agent's words.
_SPOKEN_ARGUMENT = {
    "attempt_completion": "result",
    "ask_followup_question": "question",
    "plan_mode_respond": "response",
    "ExitPlanMode": "plan",
    "final_answer": "answer",
    "finish": "message",
    "task_complete": "summary",
    "submit": "answer",
    "submit_and_exit": "summary",
}
# Without case or underscores.
_QUESTION_TOOLS = frozenset(
    {"askuserquestion", "askuser", "askhuman", "askquestion", "askquestions", "requestuserinput", "question", "clarify"}
)
# A tool of such a name that takes anything else, such as a repository, asks a service and not the user.
_QUESTION_KEYS = frozenset({"question", "options", "choices"})
_ANSWER_KEYS = (
    *("answers", "answer", "user_response"),
    *("selectedValue", "selectedValues", "selected", "freeformValue", "freeText"),
)
_CHANNEL_REPLY = re.compile(r"mcp__.+__reply")
# An answer with no end takes the rest of the text, which is then not searched again.
_ANSWERED = re.compile(
    r'"([^"\n]{1,2000})"="(?:(.*?)"(?: user notes: (.*?))?(?=, "[^"\n]{1,2000}"="|\. You can now|\.?\Z)|.*)',
    re.DOTALL,
)
_LONE_DIGIT = re.compile(r"(?<![\d.])[1-9](?!\.?\d)")
_LONGEST_ANSWERS = 50_000


def spoken_text(tool: str, arguments: object) -> str | None:
    """What the call says to the user, or None if it does work instead."""
    key = "text" if _CHANNEL_REPLY.fullmatch(tool) else _SPOKEN_ARGUMENT.get(tool)
    if key is None:
        return None
    fields = fields_of(arguments)
    text = fields.get(key)
    if isinstance(text, str | int | float) and str(text).strip():
        return str(text)
    return f"[{tool}]" if tool in ("submit", "finish") and not any(fields.values()) else None


def is_question_tool(tool: str) -> bool:
    return tool.replace("_", "").lower() in _QUESTION_TOOLS


def answers_in(output: object, arguments: object) -> list[tuple[str, str]]:
    """Each question of a question tool, with what the user answered."""
    asking = fields_of(arguments)
    asked = listed if isinstance(listed := asking.get("questions"), list) else [asking]
    questions = {str(one.get("id", place)): one for place, one in enumerate(asked) if isinstance(one, dict)}
    questions |= {str(one.get("question")): one for one in questions.values()}
    return [(_as_asked(questions.get(key, {"question": key}), text), text) for key, text in _answers(output, asking)]


def _answers(output: object, asking: dict[str, Any]) -> list[tuple[str, str]]:
    """Each under its question's words, id or place."""
    reply = fields_of(output)
    if isinstance(question := asking.get("question"), str) and asking.keys() <= _QUESTION_KEYS:
        return [(question, answer_text(reply) or answer_text(reply.get("input")))]
    answers = reply.get("answers")
    if isinstance(answers, list):
        answers = {str(index): answer for index, answer in enumerate(answers)}
    if not isinstance(answers, dict):
        found = _ANSWERED.finditer(output[:_LONGEST_ANSWERS].rstrip() if isinstance(output, str) else "")
        return [(pair[1], with_notes(pair[2], pair[3])) for pair in found if pair[2] is not None]
    return [(key, answer_text(answer)) for key, answer in answers.items()]


def _as_asked(question: dict[str, Any], answer: str) -> str:
    """With its options if the answer may name one by its number, which nothing else in the chat would explain."""
    options = offered if isinstance(offered := question.get("options") or question.get("choices"), list) else []
    labels = [str(option.get("label", "") if isinstance(option, dict) else option) for option in options]
    typed = reduce(lambda text, label: text.replace(label, ""), labels, answer)
    is_by_number = any(int(digit) <= len(labels) for digit in _LONE_DIGIT.findall(typed))
    listed = [f"{number}. {label}" for number, label in enumerate(labels, 1) if is_by_number]
    return "\n".join([str(question.get("question") or ""), *listed])


def with_notes(answer: object, notes: object) -> str:
    """Claude Code saves a typed answer as its notes too."""
    return "\n\n".join(filter(None, dict.fromkeys(map(answer_text, (answer, notes)))))


def answer_text(answer: object) -> str:
    """All that the user chose and typed."""
    parts = [answer.get(key) for key in _ANSWER_KEYS] if isinstance(answer, dict) else [answer]
    items = (item for part in parts for item in (part if isinstance(part, list) else [part]))
    return ", ".join(str(item) for item in items if item not in (None, ""))
