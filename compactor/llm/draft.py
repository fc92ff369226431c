"""A model's checked entries at any size: cut down if they are too long, and filled up with the chat's own words."""

from dataclasses import replace

from compactor.chat import Message, Speaker
from compactor.llm.grounding import Source
from compactor.llm.statements import FENCES, as_phrase, join_kept, split_statements
from compactor.offline import OfflineDraft
from compactor.summary.markup import CUT
from compactor.summary.protocol import Brief, Entry, Usage
from compactor.tokens import count_tokens

# However much it left out, the model's text keeps this share of the room for the messages that it covered.
LEAST_WRITTEN_SHARE = 0.25
CORRECTIONS = 3

Place = tuple[int, Speaker]


class ModelDraft:
    def __init__(self, brief: Brief, written: list[Entry], covered: set[int], usage: Usage) -> None:
        """`covered` numbers the messages for which the model gave a usable reply. The rest are done offline."""
        self.brief, self.covered, self.usage = brief, covered, usage
        self.label_tokens = 2 if brief.labels.short else 6
        self.written = _merged(written)
        self.written_tokens = self._size(self.written)
        days = {message.number: message.day for message in brief.messages}
        self.rules = [Entry(rule.number, "user", rule.text, days.get(rule.number)) for rule in brief.unpinned]
        self.shortener: OfflineDraft | None = None
        self.written_share = self._written_share() if written else 0.0
        kept = self._written_within(int(max(0, brief.budget - self._size(self.rules)) * self.written_share))
        self.quotes = OfflineDraft(brief, known=_text(kept + self.rules) if written else "")

    def within(self, tokens: int) -> list[Entry]:
        if not self.written:
            return self.quotes.within(tokens)
        rules, room = [], tokens
        for rule in reversed(self.rules):
            if (size := self._size([rule])) <= room:
                rules.append(rule)
                room -= size
        rules.reverse()
        written = self._written_within(int(room * self.written_share))
        asked = room - self._size(written)
        quotes = None
        # Quotes that the model's text already holds are left out, so the first size is only a guess.
        for _ in range(CORRECTIONS):
            previous, quotes = quotes, self.quotes.within(max(0, asked))
            entries, restored = self._combined(written, rules + quotes)
            spare = tokens - self._size(entries)
            if abs(spare) <= tokens // 50:
                break
            if quotes == previous and spare > 0:
                written = self._written_within(self._size(written) + spare)
                entries, restored = self._combined(written, rules + quotes)
                break
            asked += spare
        self.usage = replace(self.usage, restored=restored)
        return entries

    def _written_share(self) -> float:
        """What is left for the model's text once there is room for all that offline would keep and it lacks."""
        brief = self.brief
        said = Source(_text(self.written + self.rules), range(0))
        lacking = 0
        for entry in OfflineDraft(brief).within(brief.budget):
            if entry.number not in self.covered:
                lacking += self._size([entry])
            else:
                lacking += sum(count_tokens(s) + 2 for s in split_statements(entry.text) if _is_left_out(s, said))
        covered = sum(len(message.text) for message in brief.messages if message.number in self.covered)
        least = LEAST_WRITTEN_SHARE * covered / max(1, sum(len(message.text) for message in brief.messages))
        return max(least, 1 - lacking / max(1, brief.budget))

    def _written_within(self, tokens: int) -> list[Entry]:
        if tokens >= self.written_tokens:
            return self.written
        if not self.shortener:
            # As condensed messages, the model's statements are kept or dropped but not reworded.
            messages = [Message(e.speaker, e.text, day=e.day, number=e.number, condensed=True) for e in self.written]
            self.shortener = OfflineDraft(replace(self.brief, messages=messages, pinned=[], unpinned=[]))
        return self.shortener.within(tokens)

    def _combined(self, written: list[Entry], quotes: list[Entry]) -> tuple[list[Entry], int]:
        """Each quote joins the model's entry for its message or stands in its place; and how many were restored."""
        entries = list(written)
        places = {(entry.number, entry.speaker): index for index, entry in enumerate(written)}
        said: dict[Place, str] = {(entry.number, entry.speaker): as_phrase(entry.text) for entry in written}
        restored = 0
        for quote in quotes:
            place = (quote.number, quote.speaker)
            statements = [(s, as_phrase(s) not in said.get(place, "")) for s in split_statements(quote.text)]
            count = sum(is_new for _, is_new in statements)
            if not count:
                continue
            text = quote.text if count == len(statements) else join_kept(statements)
            said[place] = said.get(place, "") + as_phrase(text)
            restored += count * (quote.number in self.covered)
            if place in places:
                entry = entries[places[place]]
                entries[places[place]] = entry._replace(text=_with_quote(entry.text, text))
            else:
                entries.append(quote._replace(text=text))
        return _merged(entries), restored

    def _size(self, entries: list[Entry]) -> int:
        return count_tokens(_text(entries)) + (self.label_tokens - 1) * len(entries)


def _is_left_out(statement: str, said: Source) -> bool:
    # A model that passed over code has judged better than a count of identifiers could.
    if statement.startswith(FENCES):
        return False
    stems = said.telling_stems(statement)
    return bool(said.lacks(statement)) or len(stems - said.stems) * 2 > len(stems)


def _with_quote(text: str, quote: str) -> str:
    quote = quote.strip(f" {CUT}")
    if "\n" in quote or quote.startswith("|"):
        return f"{text}\n{quote}"
    gap = "\n" if "\n" in text else " "
    return f"{text}{gap}“{quote.removeprefix('- ')}”"


def _merged(entries: list[Entry]) -> list[Entry]:
    """In order, with one entry for a message that came in several pieces."""
    merged: list[Entry] = []
    for entry in sorted(entries, key=lambda entry: entry.number):
        if merged and (merged[-1].number, merged[-1].speaker, merged[-1].day) == (*entry[:2], entry.day):
            merged[-1] = entry._replace(text=f"{merged[-1].text}\n{entry.text}")
        else:
            merged.append(entry)
    return merged


def _text(entries: list[Entry]) -> str:
    return "\n".join(entry.text for entry in entries)
