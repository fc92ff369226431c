"""Put the chat's own statements among a model's, so that nothing is said twice."""

from collections import defaultdict
from functools import cache
from itertools import groupby
from typing import NamedTuple

from compactor.chat import Speaker
from compactor.llm.grounding import Source
from compactor.llm.statements import as_phrase, details_of, is_prose, split_statements, word_runs
from compactor.summary.markup import CUT
from compactor.summary.protocol import Brief, Entry
from compactor.text.words import words

# A quote stands in for a statement of the model's if it has this share of the statement's words.
SAME_SHARE = 0.9
# A quote that only fills room must bring this many telling words that its entry lacks.
LEAST_NEW_WORDS = 3
END_LETTERS = 24
RUN_WORDS = 4
# Only a giant message has more statements than this with the same longest word.
MOST_ALIKE = 8

Place = tuple[int, Speaker]
Run = tuple[str, ...]


class Quoted(NamedTuple):
    entries: list[Entry]
    # How many statements were added to what the model summarised.
    restored: int


class Quoter:
    """Is asked many times about the same statements, so it remembers what it finds out about each."""

    def __init__(self, brief: Brief, covered: set[int], written: str) -> None:
        self.covered, self.rules = covered, {rule.text for rule in brief.unpinned}
        self.originals = {m.number: as_phrase(m.text) for m in brief.messages if m.number in covered}
        source = Source(written, range(0))
        self.known = source.stems
        self.stems, self.details = cache(source.telling_stems), cache(details_of)
        self.split, self.runs, self.position = cache(split_statements), cache(_runs), cache(self._position)

    def combine(
        self, written: list[Entry], needed: list[Entry], filling: list[Entry], *, is_choosy: bool = True
    ) -> Quoted:
        """Each quote joins the model's entry for its message, in quotation marks, or stands alone if there is none."""
        own = {(entry.number, entry.speaker): entry for entry in written}
        added: dict[Place, list[str]] = defaultdict(list)
        blank: dict[Place, Entry] = {}
        offline = [quote for quote in filling if quote.number not in self.covered]
        said: dict[Place, set[Run]] = defaultdict(set)
        for entry in written + offline:
            said[entry.number, entry.speaker] |= self.runs(entry.text)
        optional = [quote for quote in filling if quote.number in self.covered]
        if is_choosy:
            optional = [self._what_adds(quote, own.get(quote[:2])) for quote in optional]
        for quote in needed + optional:
            place = (quote.number, quote.speaker)
            blank[place] = quote._replace(text="")
            for statement in [quote.text] if quote.text in self.rules else self.split(quote.text):
                if not self.runs(statement) <= said[place]:
                    said[place] |= self.runs(statement)
                    added[place].append(statement)
        for place, statements in added.items():
            statements.sort(key=lambda statement: self.position(place[0], statement))
            entry = own.get(place) or blank[place]
            own[place] = entry._replace(text=_joined(self.split(entry.text), statements))
        restored = sum(len(statements) for place, statements in added.items() if place[0] in self.covered)
        return Quoted(merged([*own.values(), *offline]), restored)

    def _what_adds(self, quote: Entry, own: Entry | None) -> Entry:
        # With no entry of the model's to lean on, its statements need each other.
        parts = self.split(quote.text) if own else [quote.text]
        kept = [part.strip() for part in parts if self._adds(part, own.text if own else "")]
        return quote._replace(text="\n".join(kept))

    def _adds(self, quote: str, own: str) -> bool:
        stems = self.stems(quote)
        new = stems - self.stems(own)
        telling = new if len(new) * 2 > len(stems) else new - self.known
        return len(telling) >= LEAST_NEW_WORDS or not self.details(quote) <= self.details(own)

    def _position(self, number: int, statement: str) -> int:
        text = statement.partition("\n")[2] if statement.startswith("```") else statement
        original, phrase = self.originals.get(number, ""), as_phrase(text)
        # Selection may have cut words from it, so either end will do.
        found = map(original.find, (phrase[:END_LETTERS], phrase[-END_LETTERS:]))
        return next((position for position in found if position >= 0), len(original))


def _runs(text: str) -> set[Run]:
    """A statement has been said if all its runs of words have. In a giant message, a search would be too slow."""
    statements = map(words, split_statements(text))
    return {run for found in statements for run in word_runs(found, min(RUN_WORDS, len(found)))}


def _joined(statements: list[str], quotes: list[str]) -> str:
    """A quote takes the place of the model's statements that it holds whole. The rest follow."""
    own_words = [set(words(statement)) for statement in statements]
    by_longest_word = defaultdict(list)
    for index, found in enumerate(own_words):
        # One or two words may be in a quote by chance.
        if len(found) > 2:
            by_longest_word[max(sorted(found), key=len)].append(index)
    gap = "\n" if any(statement.endswith("\n") for statement in statements[:-1]) else " "
    parts, after = list(statements), []
    for quote in quotes:
        is_line = not is_prose(quote) or (not statements and quote.startswith("- "))
        text = quote.strip(f" \n{CUT}" if statements else " \n")
        if statements and not is_line:
            text = f"“{text.removeprefix('- ')}”"
        quote_words = set() if is_line else set(words(quote))
        for index in sorted(index for word in quote_words for index in by_longest_word.get(word, [])[:MOST_ALIKE]):
            if (found := own_words[index]) and len(found & quote_words) >= len(found) * SAME_SHARE:
                end = "\n" if statements[index].endswith("\n") else " "
                parts[index], own_words[index], text = text + end if text else end.strip(" "), set(), ""
        after += [(text, is_line)] if text else []
    parts, was_line = ["".join(parts).rstrip()], bool(statements) and not is_prose(statements[-1])
    for text, is_line in after:
        parts += ["\n" if is_line or was_line else gap, text]
        was_line = is_line
    return "".join(parts).strip()


def merged(entries: list[Entry]) -> list[Entry]:
    """In order, with one entry for a message that came in several pieces."""
    runs = groupby(sorted(entries, key=lambda entry: entry.number), key=lambda entry: entry._replace(text=""))
    return [blank._replace(text="\n".join(entry.text for entry in run)) for blank, run in runs]
