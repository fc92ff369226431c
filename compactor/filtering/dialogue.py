"""Tool calls that are really talk: an agent's final answer, its questions, and the user's answers."""

import re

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
_ANSWERED = re.compile(r'"([^"\n]{1,2000})"="(?:(.*?)"(?=, "[^"\n]{1,2000}"="|\. You can now|\.?\s*\Z)|.*)', re.DOTALL)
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
    asking, reply = fields_of(arguments), fields_of(output)
    if isinstance(question := asking.get("question"), str) and asking.keys() <= _QUESTION_KEYS:
        return [(question, answer_text(reply) or answer_text(reply.get("input")))]
    answers = reply.get("answers")
    if isinstance(answers, list):
        answers = {str(index): answer for index, answer in enumerate(answers)}
    if not isinstance(answers, dict):
        found = _ANSWERED.finditer(output[:_LONGEST_ANSWERS] if isinstance(output, str) else "")
        return [(pair[1], pair[2]) for pair in found if pair[2] is not None]
    asked = asking.get("questions")
    wording = {
        str(question.get("id", index)): str(question.get("question") or "")
        for index, question in enumerate(asked if isinstance(asked, list) else [])
        if isinstance(question, dict)
    }
    return [(wording.get(key, key), answer_text(answer)) for key, answer in answers.items()]


def answer_text(answer: object) -> str:
    """All that the user chose and typed."""
    parts = [answer.get(key) for key in _ANSWER_KEYS] if isinstance(answer, dict) else [answer]
    items = (item for part in parts for item in (part if isinstance(part, list) else [part]))
    return ", ".join(str(item) for item in items if item not in (None, ""))
