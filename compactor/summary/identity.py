"""The identity block: text that is copied by code and never summarised."""

import re
from dataclasses import replace

from compactor.chat import Message
from compactor.summary.markup import IDENTITY_CLOSE, escape
from compactor.summary.protocol import Rule
from compactor.tokens import count_tokens

_OPENING = re.compile(r"(?<![\\`\"'])\[IDENTITY BLOCK(?: ?[-–—:] ?DO NOT SUMMARI[SZ]E)?\](?:[ \t]*\r?\n)?")
_RULE_LINE = re.compile(r"^- (.+) \(#(\d{1,9})(?:, replaces #\d+)?\)$", re.MULTILINE)


def take_blocks(messages: list[Message]) -> tuple[list[Message], list[str]]:
    """Lift the identity blocks that the user wrote out of their messages."""
    rest, blocks = [], []
    for message in messages:
        if message.role == "user" and not message.condensed and "[IDENTITY BLOCK" in message.text:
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


def fixed_items(earlier: str | None, blocks: list[str], pins: tuple[str, ...]) -> list[str]:
    """What is in the block whatever the budget, each text once."""
    items = [earlier] if earlier else []
    for text in (*blocks, *pins):
        if text.strip() and not any(f"\n{_disarm(text)}\n" in f"\n{item}\n" for item in items):
            items.append(_disarm(text))
    return items


def _disarm(text: str) -> str:
    return text.replace(IDENTITY_CLOSE, escape(IDENTITY_CLOSE))


def rule_line(rule: Rule) -> str:
    replaces = f", replaces #{rule.replaces}" if rule.replaces else ""
    return f"- {escape(rule.text)} (#{rule.number}{replaces})"


def rules_in(block: str) -> list[Rule]:
    """The detected rules that an earlier identity block holds."""
    return [Rule(int(number), text) for text, number in _RULE_LINE.findall(block)]


def pin_rules(ranked: list[Rule], tokens: int) -> tuple[list[Rule], list[Rule]]:
    """The rules that fit, in order of events, and the rest."""
    pinned, rest = [], []
    for rule in ranked:
        cost = count_tokens(rule_line(rule) + "\n")
        if cost <= tokens:
            tokens -= cost
            pinned.append(rule)
        else:
            rest.append(rule)
    return sorted(pinned, key=lambda rule: rule.place), rest
