"""Choose the rules of the identity block. Each is quoted with all that governs it, or is not pinned."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import groupby

from compactor.room import take_what_fits
from compactor.rules.detection import PINNED_FROM, TASK, rule_odds
from compactor.rules.rule import Rule
from compactor.text.quoting import quote
from compactor.text.statement import Statement
from compactor.tokens import count_tokens
from compactor.transcript import Transcript
from compactor.transcript.claims import topic_words

# In characters. Anything longer is no longer a rule that a reader takes in at a glance.
LONGEST_QUOTATION = 700
WHOLE_QUOTATION = 160
# In log-odds.
MAY_GOVERN = -2.0
MOST_AMENDMENTS = 30
# Among rules at least this sure, the later goes first when room is short.
SURE = 3.0
LINE_TOKENS = 6


@dataclass
class Pinning:
    rules: list[Rule] = field(default_factory=list)
    # The statements that those rules quote.
    pinned: set[Statement] = field(default_factory=set)
    # Rules that are not pinned, and their changes, the surest first. They stay in their place, before all else.
    unpinned: list[Statement] = field(default_factory=list)
    # Sentences that may be rules, with their log-odds.
    possible: dict[Statement, float] = field(default_factory=dict)

    @property
    def rule_like(self) -> set[Statement]:
        return self.pinned.union(self.unpinned, self.possible)


def pin_rules(transcript: Transcript, carried: dict[int, Rule], room: int) -> Pinning:
    """`carried` gives the earlier block's rules by their turn. They take none of the room."""
    turns, odds = transcript.turns, rule_odds(transcript)
    old = [turns[place].statements[0] for place in carried if turns[place].statements]
    odds |= dict.fromkeys(old, SURE)
    replaced = _pass_on_to_changes(transcript, odds)
    sure = sorted(
        (statement for statement, value in odds.items() if value >= PINNED_FROM),
        key=lambda statement: (statement.turn not in carried, -min(odds[statement], SURE), -statement.turn),
    )
    changes = {change: turns[rule.turn].message.number for rule, change in replaced.items() if rule.turn in carried}
    pinnable = (s for s in sure if s not in replaced and (s in changes or _is_pinnable(s, transcript)))
    quotations = [quotation for statement in pinnable if (quotation := _with_governors(statement, transcript))]
    # One that spans several messages takes the room of several rules, and reads as well in its place.
    quotations.sort(key=lambda quotation: quotation[0].turn not in carried and len({s.turn for s in quotation}) > 1)
    chosen = _fitting(quotations, transcript, lambda statement: statement.turn in carried, room)
    pinned = {statement for quotation in chosen for statement in quotation}
    rules = [_rule(group, transcript, carried, changes) for group in _groups(chosen, transcript)]
    said = {rule.text.casefold() for rule in rules}
    left = [s for s in odds if s not in pinned and (s in replaced or s.text.casefold() not in said)]
    left.sort(key=lambda statement: (-min(odds[statement], SURE), -statement.turn))
    certain = sum(odds[statement] >= PINNED_FROM for statement in left)
    return Pinning(_without_repeats(rules), pinned, left[:certain], {s: odds[s] for s in left[certain:]})


def _pass_on_to_changes(transcript: Transcript, odds: dict[Statement, float]) -> dict[Statement, Statement]:
    """The rules that no longer hold, each with its change. A change that sets something is as sure as its rule was."""
    replaced = {}
    for statement in sorted(transcript.revisions, key=lambda statement: statement.index):
        turn = transcript.turns[statement.turn]
        if odds.get(statement, PINNED_FROM - 1) < PINNED_FROM or (turn.kind == "rule" and len(turn.statements) > 1):
            continue
        for change, effect in transcript.revisions[statement]:
            if effect == "replaces" and change.turn > statement.turn:
                replaced[statement] = change
                if not transcript.lexicon.negations.found_in(statement.text, statement.words):
                    odds[change] = max(odds.get(change, 0), odds[statement])
    return replaced


def _is_pinnable(statement: Statement, transcript: Transcript) -> bool:
    """An earlier entry has lost its context, and what follows the summary is there in full."""
    kind = transcript.turns[statement.turn].kind
    makes_sense = statement.needs or any(word not in transcript.lexicon.no_subject for word in statement.words)
    return kind == "rule" or (kind in ("new", "rules only") and bool(makes_sense and _says_what(statement, transcript)))


def _says_what(statement: Statement, transcript: Transcript) -> bool:
    quoted = [
        statement,
        *transcript.replies.get(statement, ()),
        *(s for s in statement.needs if s.turn == statement.turn),
    ]
    return any(topic_words(other, transcript.lexicon) for other in quoted)


def _with_governors(statement: Statement, transcript: Transcript) -> list[Statement] | None:
    """With what it needs from its own message, what it replies to, and its later amendments. None if that is long."""
    turn = transcript.turns[statement.turn]
    quotation = dict.fromkeys(turn.statements if turn.kind == "rule" else [statement])
    waiting, lengths = list(quotation), Counter[int]()
    while waiting:
        member = waiting.pop()
        own_turn = transcript.turns[member.turn]
        lengths[member.turn] += 0 if own_turn.kind == "rule" else len(member.text)
        if lengths[member.turn] > LONGEST_QUOTATION or len(lengths) > MOST_AMENDMENTS:
            return None
        governors = [need for need in member.needs if need.turn == member.turn]
        if own_turn.is_users:
            governors += _short_passage(member)
            governors += [other for other in member.passage if other.wording.limit > max(0, other.wording.rule)]
            governors += transcript.replies.get(member, ())
            governors += [change for change, effect in transcript.revisions.get(member, ()) if effect != "touches"]
        waiting += [governor for governor in governors if governor not in quotation]
        quotation |= dict.fromkeys(governors)
    return list(quotation)


def _short_passage(statement: Statement) -> list[Statement]:
    """A short list or a few sentences are quoted together, since any may govern the others with no cue."""
    if statement.mark and statement.parent:
        return [member for member in statement.passage if member.parent is statement.parent]
    near = [member for member in statement.passage if member.paragraph == statement.paragraph]
    is_short = sum(len(member.text) for member in near) <= WHOLE_QUOTATION
    if not is_short or any(member.is_question for member in near):
        return []
    # A plain request beside a rule would pass for a rule too.
    return [member for member in near if TASK.isdisjoint(member.cues) or max(member.wording) > MAY_GOVERN]


def _fitting(
    quotations: Iterable[list[Statement]], transcript: Transcript, is_free: Callable[[Statement], bool], room: int
) -> list[list[Statement]]:
    def cost(quotation: list[Statement]) -> int:
        new = [statement for statement in quotation if not is_free(statement)]
        # The items of one list share their lead-in, so it is counted for the first alone.
        own = [s for s in new if not s.is_lead_in or first_under.setdefault(s, quotation[0]) is quotation[0]]
        return sum(count_tokens(statement.text) + 1 for statement in own) + LINE_TOKENS * len({s.turn for s in new})

    first_under: dict[Statement, Statement] = {}
    return take_what_fits(quotations, cost, max(0, room))


def _groups(quotations: list[list[Statement]], transcript: Transcript) -> list[list[Statement]]:
    """The user's statements for each line, in order of events. Those that govern each other share a line."""
    group_of: dict[Statement, set[Statement]] = {}
    for quotation in quotations:
        users = sorted((s for s in quotation if transcript.turns[s.turn].is_users), key=lambda s: s.index)
        for _, part in groupby(users, key=lambda statement: statement.turn):
            largest, *others = sorted((group_of.setdefault(s, {s}) for s in part), key=len, reverse=True)
            for other in (other for other in others if other is not largest):
                largest |= other
                group_of |= dict.fromkeys(other, largest)
    distinct = {id(group): group for group in group_of.values()}.values()
    return sorted((sorted(group, key=lambda s: s.index) for group in distinct), key=lambda group: group[0].index)


def _rule(
    group: list[Statement], transcript: Transcript, carried: dict[int, Rule], changes: dict[Statement, int]
) -> Rule:
    if rule := carried.get(group[0].turn):
        return rule
    text = quote(group, transcript.statements, marks_ends=False).lstrip()
    if not any(statement.mark for statement in group[1:]):
        text = text.removeprefix(group[0].mark.lstrip())
    referents = {referent for statement in group for referent in transcript.replies.get(statement, ())}
    if asked := _quoted_with_own_needs(referents, transcript):
        text = f"Assistant: {asked}\nUser: {text}"
    message = transcript.turns[group[0].turn].message
    return Rule(message.number, text, next(filter(None, map(changes.get, group)), None), message.name)


def _quoted_with_own_needs(referents: set[Statement], transcript: Transcript) -> str:
    others = [s for s in referents if not transcript.turns[s.turn].is_users]
    found = {member for s in others for member in _with_governors(s, transcript) or [s]}
    by_turn = groupby(sorted(found, key=lambda s: s.index), key=lambda statement: statement.turn)
    return "\n".join(quote(list(part), transcript.statements, marks_ends=False) for _, part in by_turn)


def _without_repeats(rules: list[Rule]) -> list[Rule]:
    """The last time that a rule was said counts, since something between may have changed it."""
    last = {(rule.text.casefold(), rule.speaker): place for place, rule in enumerate(rules)}
    return [rules[place] for place in sorted(last.values())]
