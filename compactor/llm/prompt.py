"""Size the pieces of one chat for one model, and write the request for each."""

import hashlib
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from compactor.chat import Message
from compactor.errors import EngineError
from compactor.llm.catalogue import Model
from compactor.llm.pieces import Piece, divide, label, whole_piece
from compactor.summary.markup import CUT, SPEAKER_LABELS, escape
from compactor.summary.protocol import Brief
from compactor.text.words import HAS_UNSPACED
from compactor.tokens import count_tokens

# Larger pieces are summarised more thinly and finish later; smaller ones repeat the instructions too often.
LARGEST_PIECE = 6500
SMALLEST_PIECE = 150
# Other tokenizers need up to this many tokens for each of ours.
TOKENIZER_MARGIN = 1.35
# The model is asked for this much of the budget. The rest is for restoring what it leaves out.
ASKED_SHARE = 0.85
# A reply may run this far over what was asked before it is cut off.
LEAST_OVERRUN, MOST_OVERRUN = 1.5, 3.0
SHORTEST_REPLY = 60
LEAST_WORDS_A_TOKEN = 0.42
BACKGROUND_SHARE = 0.08
# The background's headings, the remarks and the provider's own framing.
FRAMING_TOKENS = 170
THINKING_TOKENS = 8000
LONGEST_FOCUS = 100


@dataclass(frozen=True)
class Request:
    system: str
    user: str
    prompt_tokens: int
    # The size asked for, and the most that the server may send.
    reply_tokens: int
    max_tokens: int
    # All of the chat that the request shows, without labels or instructions.
    source: str


@cache
def _texts() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("prompts.toml").read_text(encoding="utf-8"))


class Prompter:
    def __init__(self, brief: Brief, model: Model) -> None:
        self.brief, self.model = brief, model
        self.whole = whole_piece(message for message in brief.messages if not message.condensed)
        size = self.whole.tokens + sum(count_tokens(message.text) for message in brief.messages if message.condensed)
        self.share = min(0.7, ASKED_SHARE * brief.budget / max(1, size))
        self.opening = next((message for message in self.whole.messages if message.role == "user"), None)
        self.rules = sorted(brief.pinned + brief.unpinned, key=lambda rule: -rule.number)
        self.focus = _clipped(brief.focus or "", LONGEST_FOCUS)

    def pieces(self) -> list[Piece]:
        if not self.whole.parts or not self.brief.budget:
            return []
        fixed = count_tokens(_texts()["system"] + _texts()["task"] + self.focus) + FRAMING_TOKENS + SHORTEST_REPLY
        reply_share = self.share * LEAST_OVERRUN
        by_window = (self.model.window / TOKENIZER_MARGIN - fixed) / (1 + BACKGROUND_SHARE + reply_share)
        by_output = self.model.output_limit / TOKENIZER_MARGIN / reply_share
        if by_window < SMALLEST_PIECE:
            raise EngineError(f"a window of {self.model.window:,} tokens is too small; give --window 2048 or more")
        return divide(self.whole, int(max(SMALLEST_PIECE, min(LARGEST_PIECE, by_window, by_output))))

    def request(self, piece: Piece) -> Request:
        texts, messages = _texts(), piece.messages
        chat = "\n".join(f"{label(message)} {message.text}" for message in messages)
        reply_tokens = max(int(piece.tokens * self.share), min(SHORTEST_REPLY, piece.tokens // 2))
        # No text can close a tag that is named after its own digest.
        tag = "chat-" + hashlib.sha256(_sendable(chat).encode()).hexdigest()[:6]
        background = self._background(piece)
        lines = "\n".join(texts["lines"][kind].format(text=text) for kind, text in background)
        user = texts["task"].format(
            first=messages[0].number,
            last=messages[-1].number,
            tag=tag,
            length=_length(chat, piece.tokens, reply_tokens),
            background=texts["background"].format(tag=tag, lines=lines) if lines else "",
            messages=chat,
            remarks="".join(f"\n{remark}" for remark in self._remarks(piece)),
        )
        prompt_tokens = count_tokens(texts["system"]) + count_tokens(user)
        wanted = int(reply_tokens * MOST_OVERRUN) + SHORTEST_REPLY + THINKING_TOKENS * self.model.may_think
        free = self.model.window - int(prompt_tokens * TOKENIZER_MARGIN)
        source = [*(text for _, text in background), *(f"{m.text} {m.day or ''}" for m in messages)]
        return Request(
            texts["system"],
            _sendable(user),
            prompt_tokens,
            reply_tokens,
            max(1, min(wanted, free, self.model.output_limit)),
            "\n".join(source),
        )

    def _background(self, piece: Piece) -> list[tuple[str, str]]:
        room = int(piece.tokens * BACKGROUND_SHARE)
        first, last = piece.messages[0], piece.messages[-1]
        lines = [("name", f"{SPEAKER_LABELS[role]} = {name}") for role, name in self.brief.labels.names.items()]
        if self.opening and piece.before and self.opening.number <= piece.before.number:
            lines.append(("opening", _clipped(self.opening.text, room // 4)))
        rules_room = room // 3
        # The piece's own rules come first, so that the model does not spend words on them.
        for rule in self.rules:
            if rule.number <= last.number and rules_room > 0:
                text = escape(rule.text)
                if (size := count_tokens(_texts()["lines"]["rule"] + text)) <= rules_room:
                    lines.append(("rule", text))
                rules_room -= size
        if piece.before and (piece.before is not self.opening or piece.before.number == first.number):
            lines.append(("before", _spoken(piece.before, room // 4, from_end=True)))
        if piece.is_last and self.brief.following:
            lines.append(("after", _spoken(self.brief.following[0], room // 6)))
        return [(kind, text) for kind, text in lines if text]

    def _remarks(self, piece: Piece) -> list[str]:
        remarks, state_from = _texts()["remarks"], self.brief.state_from
        made = [remarks["focus"].format(focus=self.focus)] if self.focus else []
        if piece.is_last and state_from and state_from <= piece.messages[-1].number:
            made.append(remarks["state"].format(number=max(state_from, piece.messages[0].number)))
        if piece.is_retry:
            made.append(remarks["retry"].format(label=label(piece.messages[0])))
        return made


def _length(chat: str, chat_tokens: int, tokens: int) -> str:
    """Models cannot count tokens. They do better with words, or with characters where there are no spaces."""
    words = len(chat.split())
    unit, count = ("characters", len(chat)) if len(HAS_UNSPACED.findall(chat)) > words else ("words", words)
    # Code has few words for its tokens, but its summary is mostly prose.
    asked = int(tokens * max(count / chat_tokens, LEAST_WORDS_A_TOKEN))
    return str(_texts()["length"][unit].format(count=max(10, round(asked, -1))))


def _spoken(message: Message, tokens: int, *, from_end: bool = False) -> str:
    text = _clipped(escape(message.text), tokens, from_end=from_end)
    return text and f"({SPEAKER_LABELS[message.role]}) {text}"


def _clipped(text: str, tokens: int, *, from_end: bool = False) -> str:
    length = tokens * 6
    while length > 0:
        kept = text[-length:] if from_end else text[:length]
        if count_tokens(kept) <= tokens:
            return kept if len(kept) == len(text) else f"{CUT} {kept}" if from_end else f"{kept} {CUT}"
        length = len(kept) * 4 // 5
    return ""


def _sendable(text: str) -> str:
    # A lone surrogate cannot be sent, and litellm would report it as a fault of the server.
    return text.encode(errors="replace").decode()
