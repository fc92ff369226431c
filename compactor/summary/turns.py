"""Lay a history out as the turns of one transcript."""

from dataclasses import replace

from compactor.chat import Message
from compactor.rules.rule import Rule
from compactor.summary.history import History, label_name, relative_to
from compactor.summary.last_turns import LastTurns, is_for_the_app
from compactor.text.sentences import QUESTION_MARKS
from compactor.transcript import Turn
from compactor.transcript.turn import TurnKind

LONGEST_SUPERSEDED_QUESTION = 600


def turns_of(history: History, last: LastTurns) -> tuple[list[Turn], dict[int, Rule]]:
    """In order of events, and the carried rules by their place among them."""
    kinds: dict[int, TurnKind] = dict.fromkeys(last.whole, "following")
    kinds |= dict.fromkeys(last.shortened, "rules only")
    rules = {rule_turn(rule): rule for rule in history.identity.rules}
    turns = [
        *rules,
        *(Turn(_readied(message, None), "rules only") for message in history.superseded if _may_hold_rules(message)),
        *(Turn(entry, "entry") for entry in history.entries),
        *(Turn(_readied(m, history.project), kinds.get(m.number, "new")) for m in history.with_handed_over),
    ]
    turns.sort(key=lambda turn: turn.message.number)
    return turns, {place: rules[turn] for place, turn in enumerate(turns) if turn in rules}


def rule_turn(rule: Rule) -> Turn:
    return Turn(Message("user", rule.text, number=rule.number, name=rule.speaker), "rule")


def _may_hold_rules(message: Message) -> bool:
    """The user's words, and the questions that they may answer."""
    is_question = message.text.endswith(QUESTION_MARKS) and len(message.text) < LONGEST_SUPERSEDED_QUESTION
    return message.role == "user" or is_question or any(call.kind == "ask" for call in message.calls)


def _readied(message: Message, project: str | None) -> Message:
    # A command that the user ran in the shell is history; "exit" is not.
    text = "" if is_for_the_app(message) and not message.text.startswith("!") else message.text
    text = text if message.role == "user" else relative_to(project, text)
    return (
        message
        if text is message.text and not message.name
        else replace(message, text=text, name=label_name(message.name))
    )
