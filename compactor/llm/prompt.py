"""Size the pieces of one chat for one model, and write the request for each."""

import hashlib
import tomllib
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from compactor.chat import Message
from compactor.errors import EngineError
from compactor.llm.catalogue import Model
from compactor.llm.pieces import Piece, divide, whole_piece
from compactor.room import resize, take_what_fits
from compactor.summary.engine import Brief
from compactor.summary.markup import SPEAKER_LABELS, escape, label
from compactor.text.sentences import CUT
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
MOST_RULES, LINE_TOKENS = 30, 10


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
        turns = brief.transcript.turns
        self.whole = whole_piece(turn.message for turn in turns if turn.kind == "new" and turn.statements)
        self.following = [turn.message for turn in turns if turn.kind == "following"]
        size = self.whole.tokens + sum(count_tokens(turn.message.text) for turn in turns if turn.kind == "entry")
        self.share = min(0.7, ASKED_SHARE * brief.tokens / max(1, size))
        self.opening = next((message for message in self.whole.messages if message.role == "user"), None)
        self.rules = brief.pinning.rules[::-1]
        self.focus = _clipped(brief.focus or "", LONGEST_FOCUS)

    def pieces(self) -> list[Piece]:
        if not self.whole.parts or not self.brief.tokens:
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
        lines = []
        if self.opening and piece.before and self.opening.number <= piece.before.number:
            lines.append(("opening", _clipped(self.opening.text, room // 4)))
        # The piece's own rules come first, so that the model does not spend words on them.
        rules = (escape(rule.text) for rule in self.rules if rule.number <= last.number)
        fitting = take_what_fits(islice(rules, MOST_RULES), lambda text: count_tokens(text) + LINE_TOKENS, room // 3)
        lines += [("rule", text) for text in fitting]
        if piece.before and (piece.before is not self.opening or piece.before.number == first.number):
            lines.append(("before", _spoken(piece.before, room // 4, from_end=True)))
        if piece.is_last and self.following:
            lines.append(("after", _spoken(self.following[0], room // 6)))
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
    def clip(asked: int) -> str:
        length = asked * 4
        if length >= len(text) or not length:
            return text * bool(length)
        return f"{CUT} {text[-length:]}" if from_end else f"{text[:length]} {CUT}"

    return resize(clip, count_tokens, tokens)[0]


def _sendable(text: str) -> str:
    # A lone surrogate cannot be sent, and litellm would report it as a fault of the server.
    return text.encode(errors="replace").decode()
