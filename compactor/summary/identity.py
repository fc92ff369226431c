"""The identity block: text that is copied by code and never summarised."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from compactor.chat import Message
from compactor.rules.rule import SUPERSEDED, Rule
from compactor.summary.markup import IDENTITY_CLOSE, IDENTITY_OPEN, escape

# It follows fixed text that could pass for a detected rule.
END_OF_FIXED = "[end of pinned text]"

_OPENING = re.compile(r"(?<![\\`\"'])\[IDENTITY BLOCK(?: ?[-–—:] ?DO NOT SUMMARI[SZ]E)?\](?:[ \t]*\r?\n)?")
_RULE = re.compile(
    r"^- (?P<text>.+(?:\n  .*)*) \((?:#(?P<number>\d{1,9})|before #1)(?:, replaces #(?P<replaces>\d{1,9}))?"
    r"(?:, said by (?P<speaker>[^()\n]+))?\)$\n?",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Identity:
    # `--pin` text and blocks that the user wrote, byte for byte.
    fixed: str = ""
    rules: tuple[Rule, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.fixed or self.rules)

    def with_fixed(self, texts: Iterable[str]) -> "Identity":
        """Each text is there once."""
        fixed = self.fixed
        for text in texts:
            disarmed = text.replace(IDENTITY_CLOSE, escape(IDENTITY_CLOSE))
            if text.strip() and f"\n{disarmed}\n" not in f"\n{fixed}\n":
                fixed = f"{fixed}\n{disarmed}" if fixed else disarmed
        return replace(self, fixed=fixed)

    def render(self) -> str:
        is_ambiguous = END_OF_FIXED in self.fixed or _RULE.search(self.fixed)
        lines = [self.fixed, END_OF_FIXED * bool(is_ambiguous), *map(rule_line, self.rules)]
        return "\n".join([IDENTITY_OPEN, *filter(None, lines), IDENTITY_CLOSE]) if self else ""

    @classmethod
    def parse(cls, block: str) -> "Identity":
        """From the text between the block's marks."""
        fixed, _, rest = f"{block}\n".rpartition(f"\n{END_OF_FIXED}\n")
        rules = tuple(
            Rule(
                int(line["number"] or SUPERSEDED),
                line["text"].replace("\n  ", "\n"),
                int(line["replaces"] or 0) or None,
                line["speaker"],
            )
            for line in _RULE.finditer(rest)
        )
        return cls("\n".join(filter(None, [fixed, _RULE.sub("", rest).removesuffix("\n")])), rules)


def rule_line(rule: Rule) -> str:
    place = "before #1" if rule.number == SUPERSEDED else f"#{rule.number}"
    replaces = f", replaces #{rule.replaces}" if rule.replaces else ""
    speaker = f", said by {rule.speaker}" if rule.speaker else ""
    text = escape(rule.text.replace("\n", "\n  ")).replace(END_OF_FIXED, END_OF_FIXED.strip("[]"))
    return f"- {text} ({place}{replaces}{speaker})"


def take_blocks(messages: list[Message]) -> tuple[list[Message], list[str]]:
    """Lift the identity blocks that the user wrote out of their messages."""
    rest, blocks = [], []
    for message in messages:
        if message.role == "user" and "[IDENTITY BLOCK" in message.text:
            text, found = _split_blocks(message.text)
            message = replace(message, text=text)
            blocks += found
        rest.append(message)
    return rest, blocks


def _split_blocks(text: str) -> tuple[str, list[str]]:
    outside, blocks = [], []
    done = scanned = fences = 0
    last_closing = text.rfind(IDENTITY_CLOSE)
    for opening in _OPENING.finditer(text):
        if opening.start() < done:
            continue
        fences += text.count("```", scanned, opening.start())
        scanned = opening.start()
        if fences % 2:
            continue
        # A block that is never closed ends with its paragraph.
        closing = IDENTITY_CLOSE if last_closing >= opening.end() else "\n\n"
        end = text.find(closing, opening.end()) % (len(text) + 1)
        outside.append(text[done : opening.start()])
        blocks.append(text[opening.end() : end].removesuffix("\n"))
        done = scanned = end + len(closing)
    return "\n".join([*outside, text[done:]]).strip(), [block for block in blocks if block.strip()]
