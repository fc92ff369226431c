"""What gives way when the identity block of a summary of fixed size would outgrow its share."""

from collections import defaultdict
from collections.abc import Container
from itertools import chain

from compactor.room import take_what_fits
from compactor.rules.rule import Rule
from compactor.summary.identity import Identity, rule_line
from compactor.summary.turns import rule_turn
from compactor.tokens import count_tokens
from compactor.transcript import read_transcript

# A long chain of them must not cost the rule its place.
LATEST_AMENDMENTS = 3


def lines_of(identity: Identity) -> list[str]:
    return [*filter(None, identity.fixed.split("\n")), *map(rule_line, identity.rules)]


def thinned(identity: Identity, tokens: int, protected: Container[str]) -> Identity:
    """The protected lines, then the newest and the oldest in turn. A rule stays only with what amends it."""
    if count_tokens(identity.render()) <= tokens:
        return identity
    items: list[str | Rule] = [*identity.fixed.split("\n"), *identity.rules] if identity.fixed else [*identity.rules]
    lines = [item if isinstance(item, str) else rule_line(item) for item in items]
    places = range(len(items))
    from_both_ends = chain.from_iterable(zip(reversed(places), places, strict=True))
    ranked = dict.fromkeys([*(place for place in places if lines[place] in protected), *from_both_ends])
    amendments = _amendments(identity.rules, offset=len(items) - len(identity.rules))
    groups = ([place, *sorted(amendments.get(place, ()))[-LATEST_AMENDMENTS:]] for place in ranked)
    fitting = take_what_fits(groups, lambda group: sum(count_tokens(lines[place] + "\n") for place in group), tokens)
    kept = [items[place] for place in sorted(set(chain.from_iterable(fitting)))]
    fixed = "\n".join(item for item in kept if isinstance(item, str))
    return Identity(fixed, tuple(item for item in kept if isinstance(item, Rule)))


def _amendments(rules: tuple[Rule, ...], offset: int) -> dict[int, set[int]]:
    """For each rule's place, the places of the later lines that it does not hold without."""
    transcript = read_transcript(list(map(rule_turn, rules)))
    found: dict[int, set[int]] = defaultdict(set)
    for statement in sorted(transcript.revisions, key=lambda statement: -statement.index):
        for change, effect in transcript.revisions[statement]:
            if effect != "touches" and change.turn > statement.turn:
                found[statement.turn + offset] |= {change.turn + offset, *found[change.turn + offset]}
    return found
