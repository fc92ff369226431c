"""Tool calls that are really talk: an agent's final answer, its questions, and the user's answers."""

import re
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
}
QUESTION_TOOLS = frozenset({"AskUserQuestion", "ask_user", "request_user_input", "question"})
# An answer with no end takes the rest of the text, which is then not searched again.
_ANSWERED = re.compile(r'"([^"\n]{1,2000})"="(?:(.*?)"(?=, "[^"\n]{1,2000}"="|\. You can now|\.?\s*\Z)|.*)', re.DOTALL)
_LONGEST_ANSWERS = 50_000


def spoken_text(tool: str, arguments: object) -> str | None:
    """What the call says to the user, or None if it does work instead."""
    if tool not in _SPOKEN_ARGUMENT:
        return None
    fields = fields_of(arguments)
    text = fields.get(_SPOKEN_ARGUMENT[tool])
    if isinstance(text, str | int | float) and str(text).strip():
        return str(text)
    return f"[{tool}]" if tool in ("submit", "finish") and not any(fields.values()) else None


def answers_in(output: object, arguments: object) -> list[tuple[str, str]]:
    """Each question of a question tool, with what the user answered."""
    answers = fields_of(output).get("answers")
    if isinstance(answers, list):
        answers = {str(index): answer for index, answer in enumerate(answers)}
    if not isinstance(answers, dict):
        found = _ANSWERED.finditer(output[:_LONGEST_ANSWERS] if isinstance(output, str) else "")
        return [(pair[1], pair[2]) for pair in found if pair[2] is not None]
    asked = fields_of(arguments).get("questions")
    wording = {
        str(question.get("id", index)): str(question.get("question") or "")
        for index, question in enumerate(asked if isinstance(asked, list) else [])
        if isinstance(question, dict)
    }
    return [(wording.get(key, key), _answer_text(answer)) for key, answer in answers.items()]


def _answer_text(answer: Any) -> str:
    answer = answer.get("answers") if isinstance(answer, dict) else answer
    return ", ".join(map(str, answer)) if isinstance(answer, list) else str(answer or "")
