"""Trim sentences where what is left stays readable and true."""

import re
from collections.abc import Container
from dataclasses import replace
from functools import cache

from compactor.patterns import lazy_pattern
from compactor.text.languages import Lexicon, any_of
from compactor.text.sentences import is_inside_aside
from compactor.text.statement import Statement
from compactor.text.words import UNSPACED, words
from compactor.transcript.neighbours import MATTERS_FROM
from compactor.transcript.reading import Transcript

# A clause shorter than this is not worth the mark that its cut would cost.
SHORTEST_CLAUSE, SHORTEST_UNSPACED_CLAUSE = 24, 3

_BOLD = re.compile(r"\*\*(?<![\w/*]\*\*)(?=[^\s*/])([^*\n]{1,200})(?<=[^\s/])\*\*")
# Its label is a path or an address. A word is part of the sentence.
_LINK_TO_ITSELF = re.compile(r"\[`?(?=[^\]\s]{0,200}[./]\w)([^\]`\n]{3,200})`?\]\((\S{0,200}?\1[^\s)]{0,20})\)")


class Trimmer:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        openers, preambles = any_of(lexicon.phrases("openers")), any_of(lexicon.phrases("preambles"))
        self._may_open = lexicon.phrase_list("openers", "preambles")
        self._opening = lazy_pattern(
            rf"(?:{openers}(?:[,!.]+ +| +[-–—] +|[，、！。]+)|{preambles},? *)+(?=[^\s，。])", re.IGNORECASE
        )
        self._boundary = lazy_pattern(
            rf"[,;，；–—-](?:(?<=,) (?={any_of(lexicon.phrases('joiners'))})|(?<=;) |(?<= [-–—]) "
            rf"|(?<=[，；])(?=[{UNSPACED}]))",
            re.IGNORECASE,
        )
        self._subordinate = lexicon.phrase_list("subordinators")

    def trim(self, statement: Statement) -> None:
        """Take off its decoration, and an opening such as "Of course,"."""
        text = statement.text
        if "**" in text and not (statement.is_lead_in and not statement.mark and text.startswith("**")):
            text = _BOLD.sub(lambda bold: bold[1], text)
        if "](" in text:
            text = _LINK_TO_ITSELF.sub(r"`\2`", text)
        opening = self._may_open.opens(text, statement.words) and self._opening.match(text)
        # "Thanks, Ana." must not become "Ana."
        if opening and not ((rest := text[opening.end() :]).isascii() and rest[:-1].isalpha()):
            is_plain_word = (word := rest.partition(" ")[0].rstrip(",")).replace("'", "").isalpha() and word.islower()
            text = rest[0].upper() + rest[1:] if is_plain_word and text[0].isupper() else rest
        if len(text) != len(statement.text):
            statement.text, statement.words = text, words(text)

    def split_tails(self, statement: Statement) -> list[Statement]:
        """Cut off the clauses that only add to it. They need it, and it no longer holds them."""
        text, cuts = statement.text, [0]
        shortest = SHORTEST_UNSPACED_CLAUSE if "，" in text else SHORTEST_CLAUSE
        for boundary in self._boundary.finditer(text, shortest, len(text) - shortest + 1):
            clause = text[cuts[-1] : boundary.start()]
            is_unfinished = boundary[0] == ", " and (", " in clause or self._subordinate.opens(clause, words(clause)))
            if len(clause) >= shortest - 1 and not is_unfinished and not is_inside_aside(clause):
                cuts.append(boundary.end())
        if len(cuts) == 1 or self.lexicon.unsplittable.found_in(text, statement.words):
            return []
        head, *tails = (text[start:end].rstrip() for start, end in zip(cuts, [*cuts[1:], None], strict=True))
        rest = replace(statement, mark="", continues=True, cut_before=False, needs=(statement,))
        # Counted from the end, since an opening may have gone.
        starts = [statement.end - len(text) + cut for cut in cuts[1:]]
        statement.text, statement.words, statement.end, statement.cut_after = head, words(head), starts[0], False
        return [
            replace(rest, text=tail, words=words(tail), gap=" " * (text[cut - 1] == " "), start=at, end=at + len(tail))
            for tail, cut, at in zip(tails, cuts[1:], starts, strict=True)
        ]


_trimmer = cache(Trimmer)


def trim_transcript(transcript: Transcript, spared: Container[Statement]) -> None:
    """Only new prose is trimmed. Sentences are divided only in a dialogue, where a turn is often just one."""
    trimmer = _trimmer(transcript.lexicon)
    for turn in transcript.turns:
        if turn.kind != "new":
            continue
        own, turn.statements = turn.statements, []
        for statement in own:
            turn.statements.append(statement)
            if statement.block or statement in spared or statement.continues:
                continue
            trimmer.trim(statement)
            if not transcript.is_dialogue:
                continue
            is_plain = max(statement.wording) < MATTERS_FROM and not (statement.is_question or statement.is_lead_in)
            if is_plain and statement not in statement.passage:
                turn.statements += trimmer.split_tails(statement)
    transcript.renumber()
