"""How much each statement counts, by who said it, where and how."""

import re
from collections import Counter

from compactor.chat import Message
from compactor.offline.statement import Statement
from compactor.summary.protocol import Brief, Rule
from compactor.text.languages import Lexicon
from compactor.text.sentences import QUESTION_MARKS
from compactor.text.words import words

# An ordinary sentence of an answer counts 1.
USER_AT_MOST = 6.0
DIRECTING = 2.0
NARRATION = 0.6
INTENTION = 0.3
STATE = 2.0
BLOCKS = {"code": 0.6, "log": 0.6, "quote": 0.6, "table": 1.0}
ERROR_OR_COMMAND = 4.0
REPEATED = 0.2
QUESTION = 0.5
DIRECT_QUESTION = 0.75
ABOUT_SELF = 1.5
ABOUT_OTHER = 0.6
OPENING = 1.5
REPLY = 2.0
VERDICT = 2.0
RECENCY = 0.1
# The opening request says what the chat is for.
GOAL = 2.0
PENDING = 4.0
FOCUS = 5.0
NEAR_FOCUS = 2.0
# In words' worth.
PASTED_POINT_VALUE = 5.0
FINDING_VALUE = 3.0
TYPED_VALUE = 0.3
FACT_VALUE = 1.1
FIRST_FACT_VALUE = 100.0
DOUBTFUL_RULE_VALUE = 1.5
SURE_RULE_VALUE = 50.0

LONGEST_TYPED = 1200
ALIKE_LINES = 3
STEM = 5

_ERROR_OR_COMMAND = re.compile(r"(?i:error|exception|fatal|panic|fail|denied|refused|timed? ?out)|^\s*[$❯➜] ")
_DIGITS = str.maketrans("", "", "0123456789")


def weigh(parts: list[list[Statement]], brief: Brief, lexicon: Lexicon) -> None:
    """`parts` holds each message's statements."""
    messages = brief.messages
    user = _user_weight(messages)
    for place, (message, part) in enumerate(zip(messages, parts, strict=True)):
        is_last_word = place + 1 == len(messages) or messages[place + 1].role != message.role
        is_narration = (
            message.role == "assistant" and not message.condensed and (bool(message.calls) or not is_last_word)
        )
        weight = _speaker_weight(message, user, brief.state_from, is_narration=is_narration)
        weight *= GOAL if place == 0 and message.role == "user" else 1 + RECENCY * place / len(messages)
        # Where the user directs and the assistant does the talking, even "commit it" is worth keeping.
        is_directing = message.role == "user" and user >= DIRECTING and len(message.text) < LONGEST_TYPED
        for statement in part:
            if statement.block:
                statement.weight *= _block_weight(statement, message, weight)
            elif is_directing:
                statement.weight *= weight * (DIRECT_QUESTION if statement.is_question else 1)
                statement.bonus += TYPED_VALUE * (not lexicon.empty.issuperset(statement.words))
            elif is_narration:
                statement.weight *= weight * (INTENTION if lexicon.intention.match(statement.text) else 1)
            else:
                statement.weight *= weight * _sentence_weight(statement, lexicon)
                if user >= DIRECTING and lexicon.findings.found_in(statement.text, statement.words):
                    statement.bonus += FINDING_VALUE
        opening = next((statement for statement in part if not lexicon.empty.issuperset(statement.words)), None)
        if opening and not opening.is_question and not is_narration and not (opening.block and message.role == "user"):
            opening.weight *= REPLY if place and messages[place - 1].text.endswith(QUESTION_MARKS) else OPENING
            if message.role == "assistant" and user >= DIRECTING:
                # The user's words count for so much here that the answers would otherwise be lost whole.
                opening.weight *= VERDICT
        if message.role == "user" and user >= DIRECTING and part and all(statement.block for statement in part):
            # With nothing left of a pasted error, the answer to it would answer nothing.
            max(reversed(part), key=lambda statement: statement.weight).bonus += PASTED_POINT_VALUE
        if message.role == "summary":
            _favour_pending(part, lexicon)
    _discount_old_versions(parts)
    if brief.focus:
        _favour_focus(parts, brief.focus, lexicon)


def rule_value(rule: Rule) -> float:
    # Steeper above even odds, where it is a rule that merely had no room in the identity block.
    return min(SURE_RULE_VALUE, DOUBTFUL_RULE_VALUE * (4 if rule.sureness > 0 else 2) ** min(rule.sureness, 10))


def keep_to_facts(statements: list[Statement], values: dict[str, float], lexicon: Lexicon) -> None:
    """With room for only a few statements, the first to give each name or number goes before all else."""
    given: set[str] = set()
    for statement in statements:
        facts = {word for word in statement.words if word.isdigit() or values.get(word, 0) >= FACT_VALUE}
        if facts - given:
            statement.bonus += FIRST_FACT_VALUE / statement.weight
        elif facts:
            statement.weight *= REPEATED
        if len(lexicon.vague.intersection(statement.words)) > 1 and not facts - given:
            statement.weight = 0.0
        given |= facts


def _user_weight(messages: list[Message]) -> float:
    """The less the user says beside the assistant, the more each of their words counts."""
    typed = sorted(len(message.text) for message in messages if message.role == "user")
    answered = sum(len(message.text) for message in messages if message.role != "user")
    # The median, since a few long messages are pasted.
    usual = typed[len(typed) // 2] * len(typed) if typed else 1
    return min(USER_AT_MOST, max(1.0, (answered / max(1, usual)) ** 1.5))


def _speaker_weight(message: Message, user: float, state_from: int | None, *, is_narration: bool) -> float:
    if message.role == "user":
        return max(1.0, user * min(1.0, LONGEST_TYPED / max(1, len(message.text))))
    if state_from is not None and message.number >= state_from:
        return STATE
    return NARRATION if is_narration else 1.0


def _block_weight(statement: Statement, message: Message, weight: float) -> float:
    assert statement.block
    share = BLOCKS[statement.block.kind]
    if message.role != "user":
        return weight * share
    # What the user pasted counts like anyone's text, but for the lines that they pasted it for.
    is_the_point = statement.text.count("\n") < 4 and _ERROR_OR_COMMAND.search(statement.text, 0, 200)
    return share * (ERROR_OR_COMMAND if is_the_point else 1.0)


def _sentence_weight(statement: Statement, lexicon: Lexicon) -> float:
    weight = QUESTION if statement.is_question else 1.0
    if not lexicon.first_person.isdisjoint(statement.words):
        return weight * ABOUT_SELF
    return weight if lexicon.second_person.isdisjoint(statement.words) else weight * ABOUT_OTHER


def _favour_pending(part: list[Statement], lexicon: Lexicon) -> None:
    """An app's summary ends with the work still to do, under a heading that says so."""
    pending = lexicon.word_list("pending")
    is_pending = False
    for statement in part:
        if statement.text.endswith((":", "：")) and len(statement.words) <= 5 and not statement.block:
            is_pending = is_pending or pending.found_in(statement.text, statement.words)
        if is_pending:
            statement.weight *= PENDING
            statement.bonus += 1


def _discount_old_versions(parts: list[list[Statement]]) -> None:
    """Code that a later block mostly repeats, log lines that come again with other numbers, and long listings."""
    later_lines: set[str] = set()
    for part in reversed(parts):
        blocks: dict[int, list[Statement]] = {}
        openings: Counter[str] = Counter()
        for statement in part:
            if statement.block and statement.block.kind == "log" and statement.words and statement.weight < 1:
                openings[statement.words[0]] += 1
                statement.weight *= min(1.0, ALIKE_LINES / openings[statement.words[0]])
            if statement.block and statement.block.kind != "table":
                blocks.setdefault(id(statement.block) if statement.block.kind == "code" else id(statement), []).append(
                    statement
                )
        for group in reversed(blocks.values()):
            block = group[0].block
            assert block
            lines = set(map(str.strip, block.lines)) if block.kind == "code" else {group[0].text.translate(_DIGITS)}
            if len(lines & later_lines) * 2 > len(lines):
                for statement in group:
                    statement.weight *= REPEATED
            later_lines |= lines


def _favour_focus(parts: list[list[Statement]], focus: str, lexicon: Lexicon) -> None:
    stems = tuple({word[:STEM] for word in words(focus) if word not in lexicon.common and len(word) >= STEM})
    whole = {form for word in words(focus) if word not in lexicon.common for form in (word, word + "s")}
    after_hit = False
    for part in parts:
        hits = [any(word in whole or word.startswith(stems) for word in statement.words) for statement in part]
        if any(hits) or after_hit:
            for statement, is_hit in zip(part, hits, strict=True):
                statement.weight *= FOCUS if is_hit else NEAR_FOCUS
                statement.bonus += is_hit
        # The answer to a short question on the topic is on the topic.
        after_hit = any(hits) and len(part) < 4
