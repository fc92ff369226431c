"""Fold messages into a rolling summary, through the same pipeline as the command."""

from contextlib import closing
from dataclasses import replace

from compactor.engines import choose_summariser
from compactor.errors import CompactError, UsageError
from compactor.formats import find_format, read_chat
from compactor.memory.crowding import block_lines, make_room
from compactor.pipeline import Shape, compact_chat
from compactor.settings import Settings
from compactor.summary.header import Origin
from compactor.summary.identity import fixed_items
from compactor.summary.markup import ACKNOWLEDGEMENT, escape
from compactor.summary.render import render_identity
from compactor.tokens import count_tokens

Turn = dict[str, str]

# The header and the identity block's marks leave no room in less.
LEAST_CAP = 150
# What the identity block may carry into a fold. New rules come on top, and the rest is for the conversation.
CARRIED_SHARE = 0.4
# A full summary is cut to this share before more comes in. Otherwise the best of thousands of turns would
# always beat what was said a moment ago.
OLDER_SHARE = 0.7
LABEL_TOKENS = 5
# There is no file to point back to.
NO_ORIGIN = Origin(None, "0" * 8)


class Folder:
    def __init__(self, settings: Settings, cap: int) -> None:
        self.settings, self.cap = settings, cap
        self.pinned = render_identity(fixed_items(None, [], settings.pins)) or None
        # The identity block's lines that the first user message gave. They never give way.
        self.opening: list[str] | None = None
        self._last_thinned: tuple[str, str | None] = ("", None)
        if cap < LEAST_CAP:
            raise UsageError(f"max_tokens must be at least {LEAST_CAP}")
        if self.pinned and count_tokens(self.pinned) > cap * CARRIED_SHARE:
            raise UsageError(f"the pins take over {CARRIED_SHARE:.0%} of max_tokens; raise it")

    def fold(self, summary: str | None, turns: list[Turn], *, with_model: bool = False) -> str | None:
        """Only a model can make this fail."""
        first = next((index for index, turn in enumerate(turns) if turn["role"] == "user"), None)
        if self.opening is None and first is not None:
            self.opening = block_lines(self._fold(summary, turns[: first + 1], with_model=False))
        return self._fold(summary, turns, with_model=with_model)

    def _fold(self, summary: str | None, turns: list[Turn], *, with_model: bool) -> str | None:
        if self._blocks_fit(summary, turns):
            return self._compact(summary, turns, with_model=with_model)
        if half := len(turns) // 2:
            # The earlier blocks are thinned out before the later ones come in.
            summary = self._fold(summary, turns[:half], with_model=with_model)
            return self._fold(summary, turns[half:], with_model=with_model)
        # A block that is too big on its own competes as ordinary text.
        plain = [{**turn, "content": escape(turn["content"])} for turn in turns]
        return self._compact(summary, plain, with_model=with_model)

    def _blocks_fit(self, summary: str | None, turns: list[Turn]) -> bool:
        try:
            if any("[IDENTITY BLOCK" in turn["content"] for turn in turns):
                self._compact(summary, turns, with_model=False)
        except CompactError:
            return False
        return True

    def _compact(self, summary: str | None, turns: list[Turn], *, with_model: bool) -> str | None:
        if summary:
            summary = make_room(summary, int(self.cap * CARRIED_SHARE), self._protected())
            if count_tokens(summary) + sum(count_tokens(turn["content"]) + LABEL_TOKENS for turn in turns) > self.cap:
                summary = self._thinned(summary)
        return self._through_pipeline(summary, turns, self.cap, with_model=with_model)

    def _protected(self) -> list[str]:
        return [*(self.pinned or "").split("\n"), *(self.opening or [])]

    def _thinned(self, summary: str) -> str | None:
        """The same summary comes on every turn until the next batch, so the answer is kept."""
        if self._last_thinned[0] != summary:
            thinned = self._through_pipeline(summary, [], int(self.cap * OLDER_SHARE), with_model=False)
            self._last_thinned = summary, thinned
        return self._last_thinned[1]

    def _through_pipeline(self, summary: str | None, turns: list[Turn], tokens: int, *, with_model: bool) -> str | None:
        if summary:
            turns = [{"role": "user", "content": summary}, {"role": "assistant", "content": ACKNOWLEDGEMENT}, *turns]
        settings = self.settings if with_model else replace(self.settings, model=None)
        chat = read_chat(find_format("openai"), turns)
        with closing(choose_summariser(settings)) as summariser:
            result = compact_chat(chat, settings, summariser, NO_ORIGIN, Shape(allowance=tokens))
            if result.usage:
                summariser.saved(result.usage)
        return result.summary
