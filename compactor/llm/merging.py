"""Set a model's statements among the chat's own, under the ties of those that they are drawn from.

A model that cuts words can cut a "not", a condition or a lead-in. Then the chat's own statement takes the place of
the model's, or stands beside it.
"""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import chain

from compactor.text.details import exact_details
from compactor.text.holding import Gist, Gists
from compactor.text.languages import Lexicon
from compactor.text.statement import Statement
from compactor.text.walker import split_statements
from compactor.transcript import Transcript, Turn
from compactor.transcript.claims import Effect
from compactor.transcript.neighbours import tie_neighbours
from compactor.transcript.replies import SHORT_REPLY_WORDS, leans_back

# Shares of a statement's telling words: that another must have to stand for it, and to be all that it is made of.
MOST_OF, ALL_OF = 0.5, 0.7
LIKEST = 6
# In characters. Rewording so little saves nothing, and risks its meaning.
SHORT_REQUEST = 120
NEGATED_WORDS = 3
# In log-odds.
GOVERNS_FROM = -0.5


@dataclass
class Merged:
    written: list[Statement] = field(default_factory=list)
    # The chat's statements that the model has said as well as they do.
    said: set[Statement] = field(default_factory=set)
    # Those that it chose, but that stand in their own words: a short request, or one whose meaning it changed.
    verbatim: list[Statement] = field(default_factory=list)
    # Those whose path, name or number it left out.
    lacking: list[Statement] = field(default_factory=list)
    # For each of the model's that only shortens some of the chat's, those.
    fuller: dict[Statement, list[Statement]] = field(default_factory=dict)


def merge(transcript: Transcript, entries: dict[int, str], rules: set[Statement]) -> Merged:
    """`entries` is the model's text by message number. A rule is never left to the model's words."""
    merger = _Merger(transcript, rules)
    for turn in transcript.turns:
        if turn.kind != "new" or not turn.statements or turn.message.number not in entries:
            continue
        if turn.is_users and len(turn.message.text) <= SHORT_REQUEST:
            merger.merged.verbatim += [statement for statement in turn.statements if not statement.is_filler]
        else:
            merger.add(turn, split_statements(entries[turn.message.number]))
    transcript.renumber()
    merger.carry_ties_over({place for place, turn in enumerate(transcript.turns) if turn.message.number in entries})
    merger.find_lost_details()
    return merger.merged


def sources_of(texts: list[str], transcript: Transcript) -> list[Statement]:
    """The chat's statements that these texts are garbled from."""
    own = [statement for turn in transcript.turns if texts and turn.kind == "new" for statement in turn.statements]
    gists = Gists(Gist.of(statement, transcript.lexicon) for statement in own)
    garbled = (Gist.of(statement, transcript.lexicon) for text in texts for statement in split_statements(text))
    return [own[n] for gist in garbled for n in gists.like(gist)[:1] if gist.share_in(gists.all[n]) > MOST_OF]


class _Merger:
    def __init__(self, transcript: Transcript, rules: set[Statement]) -> None:
        self.transcript, self.lexicon, self.rules = transcript, transcript.lexicon, rules
        self.merged = Merged()
        self._sources: dict[Statement, list[Statement]] = {}
        self._stand_ins: dict[Statement, Statement] = {}
        # The model's first statement for each turn.
        self._openings: dict[int, Statement] = {}

    def add(self, turn: Turn, written: list[Statement]) -> None:
        own, lexicon = turn.statements, self.lexicon
        gists = Gists(Gist.of(statement, lexicon) for statement in own)
        tie_neighbours(written, lexicon)
        after: dict[int, list[Statement]] = defaultdict(list)
        place, block, dropped = -1, None, set()
        for statement in written:
            gist = Gist.of(statement, lexicon)
            likest = [(own[n], gists.all[n]) for n in gists.like(gist)[:LIKEST]]
            drawn = [(s, its) for s, its in likest if max(its.share_in(gist), gist.share_in(its)) >= MOST_OF]
            if statement.parent in dropped or not self._accept(statement, gist, drawn, turn):
                dropped.add(statement)
                continue
            if drawn and not (block and statement.block is block):
                place = max(place, drawn[0][0].index - own[0].index)
            after[place].append(statement)
            block, statement.turn = statement.block, own[0].turn
            self._openings.setdefault(statement.turn, statement)
        for statement in written:
            statement.needs = tuple(need for need in statement.needs if need not in dropped)
        turn.statements = after[-1] + [s for n, source in enumerate(own) for s in (source, *after[n])]

    def _accept(self, statement: Statement, gist: Gist, drawn: list[tuple[Statement, Gist]], turn: Turn) -> bool:
        # An entry that gathers several of the assistant's statements is not a cut of the likest one.
        if drawn and gist.share_in(drawn[0][1]) > (MOST_OF if turn.is_users else ALL_OF):
            source = drawn[0][0]
            is_distorted = _distorts(statement, source, turn, self.lexicon)
            if source in self.rules or is_distorted or _saves_little(statement, source):
                self.merged.verbatim.append(source)
                return False
        if gist.share_in(Gist(frozenset().union(*(its.stems for _, its in drawn)), gist.is_negated)) >= ALL_OF:
            self.merged.fuller[statement] = [source for source, _ in drawn]
        for source, its in drawn:
            source.is_reworded = source not in self.rules
            if its.share_in(gist) >= MOST_OF and gist.is_negated >= its.is_negated and source not in self.rules:
                self._stand_ins.setdefault(source, statement)
                if its.is_held_by(gist):
                    self.merged.said.add(source)
        self._sources[statement] = [source for source, _ in drawn]
        self.merged.written.append(statement)
        return True

    def find_lost_details(self) -> None:
        """Of the statements that the model drew on. It knew best what to pass over altogether."""
        kept = set(exact_details("\n".join(statement.text for statement in self.merged.written)))
        for source in dict.fromkeys(chain.from_iterable(self._sources.values())):
            if not source.block and not kept.issuperset(exact_details(source.text)):
                self.merged.said.discard(source)
                self.merged.lacking.append(source)

    def carry_ties_over(self, chosen: Container[int]) -> None:
        """`chosen` has the places of the turns that the model has an entry for."""
        for statement, sources in self._sources.items():
            is_users = self.transcript.turns[statement.turn].is_users
            # The model is asked to make each entry clear alone, and mostly does.
            is_clear = len(statement.words) > SHORT_REPLY_WORDS or not leans_back(statement, self.lexicon)
            for source in sources:
                governors = (*source.needs, *(source.passage if is_users else ()))
                wanted = (other for other in governors if not (is_clear and other.turn < source.turn))
                statement.need(*(other for other in wanted if self._still_governs(other, source, is_users)))
        self._shorten_chains()
        for statement in self.transcript.statements:
            needs, statement.needs = statement.needs, ()
            for need in needs:
                # Where the model passed over a question's answer, the jump in the numbers shows it.
                is_cut = need.turn > statement.turn and need.turn not in chosen and statement.turn in chosen
                if not is_cut or self._is_revision(need, statement):
                    statement.need(self._stand_in(need, statement))
            statement.passage = tuple(self._stand_ins.get(member, member) for member in statement.passage)

    def _shorten_chains(self) -> None:
        """The chat's own statements that the model's choices bring along would bring more, and crowd those out.

        So they keep what qualifies them, but not the rest of their passage, or what they in turn reply to.
        """
        turns = self.transcript.turns
        following = (statement for turn in turns if turn.kind == "following" for statement in turn.statements)
        chosen = dict.fromkeys([*self.merged.written, *self.merged.verbatim, *following])
        waiting, seen = list(chosen), set(chosen)
        for statement in waiting:
            if statement not in self.rules and turns[statement.turn].kind == "new":
                is_users = turns[statement.turn].is_users
                near = [other for other in statement.passage if self._still_governs(other, statement, is_users)]
                statement.needs = tuple(n for n in statement.needs if statement in chosen or n.turn >= statement.turn)
                statement.need(*near)
                statement.passage = ()
            waiting += [need for need in statement.needs if need not in seen]
            seen.update(statement.needs)

    def _still_governs(self, governor: Statement, source: Statement, is_users: bool) -> bool:
        """The model has its own ways to name a subject, but may not leave out what qualifies."""
        is_parent_item = bool(governor.mark and source.mark) and not governor.is_lead_in
        if governor in self._stand_ins or (governor is source.parent and (is_users or is_parent_item)):
            return True
        is_qualifier = max(governor.wording[1:]) > GOVERNS_FROM and (is_users or not governor.is_lead_in)
        if effects := self._effects(governor, source):
            return is_qualifier or effects != ["touches"]
        is_near = is_users or governor is source.parent
        is_qualifier = is_qualifier or (is_near and self.lexicon.qualifiers.found_in(governor.text, governor.words))
        return is_qualifier or governor.turn != source.turn

    def _stand_in(self, governor: Statement, of: Statement) -> Statement:
        """The model's words for it. For a question or an answer, those that open its entry for that message."""
        if stand_in := self._stand_ins.get(governor):
            return stand_in
        is_picked = bool(governor.mark) and of in self.transcript.replies
        is_exact = governor.turn == of.turn or is_picked or self._is_revision(governor, of)
        return governor if is_exact else self._openings.get(governor.turn, governor)

    def _is_revision(self, later: Statement, of: Statement) -> bool:
        return any(self._effects(later, source) for source in self._sources.get(of, [of]))

    def _effects(self, later: Statement, earlier: Statement) -> list[Effect]:
        return [effect for by, effect in self.transcript.revisions.get(earlier, ()) if by is later]


def _saves_little(written: Statement, source: Statement) -> bool:
    """Whether it gives up a path, name or number of a statement that is less than twice as long."""
    is_close = len(source.text) < 2 * len(written.text)
    return is_close and set(exact_details(written.text)) < set(exact_details(source.text))


def _distorts(written: Statement, source: Statement, turn: Turn, lexicon: Lexicon) -> bool:
    """Whether it has lost a condition or a "not" that bears on what it says, or gained a "not"."""

    def is_negated(statement: Statement) -> bool:
        return any(s and lexicon.negations.found_in(s.text, s.words) for s in (statement, statement.parent))

    # The "if" of a program is no condition on a sentence about it.
    is_prose = not source.block or source.block.kind == "table" or bool(written.block)
    has_condition, kept_condition = (lexicon.conditions.found_in(s.text, s.words) for s in (source, written))
    if is_prose and has_condition and not kept_condition:
        return True
    if lexicon.negations.found_in(written.text, written.words):
        return not (is_negated(source) or _is_anothers_not(written, source, turn, lexicon))
    if is_negated(written) or not lexicon.negations.found_in(source.text, source.words):
        return False
    negated = _negated_words(source, lexicon)
    return turn.is_users or not negated or not negated.isdisjoint(lexicon.stems(written.words))


def _is_anothers_not(written: Statement, source: Statement, turn: Turn, lexicon: Lexicon) -> bool:
    """Whether it joins its source to another statement of the message, which has the "not"."""
    own = _negated_words(written, lexicon)
    is_new = own.isdisjoint(lexicon.stems(source.words))
    return is_new and any(own & _negated_words(other, lexicon) for other in turn.statements)


def _negated_words(statement: Statement, lexicon: Lexicon) -> frozenset[str]:
    found = statement.words
    places = (place + 1 for place, word in enumerate(found) if word in lexicon.negations.spaced)
    return lexicon.stems(word for place in places for word in found[place : place + NEGATED_WORDS])
