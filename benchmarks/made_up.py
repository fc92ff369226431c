"""Made-up chats that mean nothing but have the texture of real ones: a long-tailed vocabulary, lists, code, numbers."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate
from random import Random

from floor import Message, encoding

# In these patterns, $ and a letter is a slot that `Writer` fills.
CLAUSES = (
    *("the $w $w is $w in the $w", "you can $w the $w with a $w $w", "it will $w each $w before the $w"),
    *("we have $n $w for $w and $w", "$N said that the $w was not $w", "this is how a $w gets to $w"),
    *("`$i` does not $w when $w is $n", "the $w in $p should $w", "there are $w $w on your $w"),
    *("they $w about $n% of all $w", "a $w of $w would be more $w", "I moved the $w to $d at $N"),
    *("our $w has been $w from $w $w", "$w and $w need to $w as one $w", "that $w costs $n for each $w"),
)
JOINTS = (", and ", ", but ", " because ", ", so ", " if ", ", which means ", " while ")
OPENERS = ("",) * 8 + ("However, ", "I think ", "Also, ", "For example, ", "Basically, ", "Actually, ")
QUESTIONS = ("How do I $w the $w in $w?", "Can you $w my $w $w?", "Why is `$i` so $w?", "What about $w for $N?")
RULES = ("Never $w the $w without asking.", "Always use $w for $w.", "Change the $w limit to $n instead.")
PLEASANTRIES = ("Sure!", "Great question.", "Thanks, that helps.", "Let me know if you need anything else.")
CODE = (
    *("    $i = $i($w, $w=$n)", "    if not $w.$i:\n        return None", "    # $w the $w first"),
    *("    for $w in $i:\n        $w.append($w)", '    log.info("$w $w: %s", $i)', '    $w["$w"] += $n'),
)
MONTHS = ("January", "March", "April", "June", "August", "September", "November")
TOPIC_WORDS = 150
TOPIC_SHARE = 0.3

_SLOT = re.compile(r"\$([a-zN])")


@cache
def _vocabulary() -> tuple[list[str], list[float]]:
    """The tokenizer's words, which it lists roughly from common to rare, with Zipf's weights."""
    pieces = (encoding().decode_single_token_bytes(rank) for rank in range(2_000, 120_000))
    words = [piece[1:].decode() for piece in pieces if re.fullmatch(rb" [a-z]{5,}", piece)]
    return words, list(accumulate(1 / (rank + 10) for rank in range(len(words))))


class Writer:
    """The text of one chat, which keeps coming back to a topic of its own."""

    def __init__(self, seed: int) -> None:
        self.random = random = Random(seed)
        self._topic = random.sample(_vocabulary()[0], TOPIC_WORDS)
        self._words = self._draw_words()
        self._slots: dict[str, Callable[[], str]] = {
            "w": self._words.__next__,
            "N": lambda: random.choice(self._topic).title(),
            "i": lambda: self.fill("$w_$w"),
            "p": lambda: f"src/{random.choice(self._topic[:8])}/{random.choice(self._topic)}.py",
            "n": lambda: str(round(10 ** random.uniform(0, 4), random.choice((None, None, 1)))),
            "d": lambda: f"{random.choice(MONTHS)} {random.randint(1, 28)}, {random.randint(2023, 2026)}",
        }

    def _draw_words(self) -> Iterator[str]:
        words, weights = _vocabulary()
        while True:
            for word in self.random.choices(words, cum_weights=weights, k=1000):
                yield self.random.choice(self._topic) if self.random.random() < TOPIC_SHARE else word

    def fill(self, *patterns: str) -> str:
        """One of the patterns, with its slots filled."""
        return _SLOT.sub(lambda slot: self._slots[slot[1]](), self.random.choice(patterns))

    def sentence(self) -> str:
        text = self.random.choice(OPENERS) + self.fill(*CLAUSES)
        if self.random.random() < 0.6:
            text += self.random.choice(JOINTS) + self.fill(*CLAUSES)
        return f"{text[0].upper()}{text[1:]}."

    def paragraph(self) -> str:
        return " ".join(self.sentence() for _ in range(self.random.randint(1, 4)))

    def items(self) -> str:
        is_numbered = self.random.random() < 0.5
        marks = (f"{number}." if is_numbered else "-" for number in range(1, self.random.randint(4, 7)))
        return "\n".join(
            [self.fill("### $N $w\n"), *(f"{m} {self.fill('**$N $w**:')} {self.sentence()}" for m in marks)]
        )

    def code(self, lines: int) -> str:
        return "\n".join([self.fill("def $i($w, $w):"), *(self.fill(*CODE) for _ in range(lines))])

    def _code_block(self) -> str:
        return f"```python\n{self.code(self.random.randint(3, 20))}\n```"

    def request(self) -> str:
        rule = [self.fill(*RULES)] if self.random.random() < 0.1 else []
        return " ".join([self.paragraph(), *rule, self.fill(*QUESTIONS)])

    def answer(self) -> str:
        kinds = self.random.choices(
            (self.paragraph, self.items, self._code_block), (6, 3, 1), k=self.random.randint(1, 6)
        )
        return "\n\n".join([*(kind() for kind in kinds), self.fill(*PLEASANTRIES, *QUESTIONS)])

    def messages(self) -> Iterator[Message]:
        """Turns without end."""
        while True:
            yield {"role": "user", "content": self.request()}
            yield {"role": "assistant", "content": self.answer()}
