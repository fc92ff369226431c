"""Have a model summarise each piece of a chat, and put together what passes the checks."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from operator import add

from compactor.chat import Message
from compactor.errors import CompactError, EngineError
from compactor.llm.cache import ReplyCache
from compactor.llm.catalogue import OLLAMA_PREFIXES, Model, describe
from compactor.llm.checks import check_reply
from compactor.llm.client import Client
from compactor.llm.draft import ModelDraft
from compactor.llm.faults import TooLongError
from compactor.llm.pieces import Piece, halve
from compactor.llm.prompt import SMALLEST_PIECE, Prompter
from compactor.llm.traffic import Traffic
from compactor.settings import Settings
from compactor.summary.engine import Brief, Listener, Usage

MOST_AT_ONCE = 12
# Ollama answers one request at a time unless told otherwise, and the rest would time out in its queue.
MOST_AT_ONCE_OLLAMA = 1


@dataclass(frozen=True)
class _Done:
    """What came of a piece, with all its halves."""

    usage: Usage
    entries: list[Message] = field(default_factory=list)
    covered: list[int] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)


class ModelSummariser:
    """One serves all the threads of a batch."""

    def __init__(self, settings: Settings, listener: Listener | None = None) -> None:
        self.name = settings.model or ""
        self._window, self._listener = settings.window, listener
        self._traffic = Traffic(MOST_AT_ONCE_OLLAMA if self.name.startswith(OLLAMA_PREFIXES) else MOST_AT_ONCE)
        self._client = Client(settings.api_base, self._traffic, listener.notice if listener else lambda text: None)
        self._cache = ReplyCache(self.name, settings.api_base)

    @cached_property
    def _model(self) -> Model:
        return describe(self.name, self._window)

    def estimate(self, brief: Brief) -> Usage:
        prompter = Prompter(brief, self._model)
        requests = list(map(prompter.request, prompter.pieces()))
        unpaid = [request for request in requests if not self._cache.load(self._cache.name_for(request))]
        sent, received = sum(r.prompt_tokens for r in unpaid), sum(r.reply_tokens for r in unpaid)
        cost = self._model.cost(sent, received)
        return Usage(len(unpaid), sent, received, cost, len(requests), reused_pieces=len(requests) - len(unpaid))

    def draft(self, brief: Brief) -> ModelDraft:
        prompter = Prompter(brief, self._model)
        pieces = prompter.pieces()
        self._count(added=len(pieces))
        failures: list[CompactError] = []
        done = _together(self._traffic.run([partial(self._unless_failed, p, prompter, failures) for p in pieces]))
        usage = replace(done.usage, cost=self._model.cost(done.usage.prompt_tokens, done.usage.completion_tokens))
        return ModelDraft(brief, done.entries, done.dropped, set(done.covered), usage)

    def saved(self, usage: Usage) -> None:
        self._cache.discard(usage.cached)

    def close(self) -> None:
        self._traffic.close()
        if self._client.has_answered:
            self._cache.discard_old()

    def _unless_failed(self, piece: Piece, prompter: Prompter, failures: list[CompactError]) -> _Done:
        """Once a chat has failed, its other pieces are not sent."""
        try:
            if failures:
                raise failures[0]
            return self._summarise(piece, prompter)
        except CompactError as error:
            failures.append(error)
            raise
        finally:
            self._count(finished=1)

    def _summarise(self, piece: Piece, prompter: Prompter) -> _Done:
        request = prompter.request(piece)
        name = self._cache.name_for(request)
        reply, usage = self._cache.load(name), Usage(cached=(name,))
        if not reply:
            try:
                reply = self._client.ask(self._model, request)
            except TooLongError as error:
                if piece.tokens < SMALLEST_PIECE:
                    problem = f"even a small piece is too long for {self.name} ({error})"
                    raise EngineError(f"{problem}; give the server a window of 2,048 tokens or more") from error
                return self._in_halves(piece, prompter, Usage(calls=1))
            self._cache.store(name, reply)
            usage += Usage(1, reply.prompt_tokens, reply.completion_tokens)
        if reply.is_half_read and piece.tokens >= SMALLEST_PIECE:
            return self._in_halves(piece, prompter, usage)
        if checked := check_reply(reply, piece, request):
            usage += Usage(pieces=1, reused_pieces=1 - usage.calls, dropped=len(checked.dropped))
            return _Done(usage, checked.entries, [message.number for message in piece.messages], checked.dropped)
        if piece.is_retry:
            return _Done(usage + Usage(pieces=1, offline_pieces=1))
        return self._in_halves(replace(piece, is_retry=True), prompter, usage)

    def _in_halves(self, piece: Piece, prompter: Prompter, spent: Usage) -> _Done:
        halves = halve(piece) if piece.tokens >= SMALLEST_PIECE else [piece]
        return _together([_Done(spent), *(self._summarise(half, prompter) for half in halves)])

    def _count(self, *, added: int = 0, finished: int = 0) -> None:
        if self._listener:
            self._listener.pieces(added=added, finished=finished)


def _together(parts: list[_Done]) -> _Done:
    return _Done(
        reduce(add, (part.usage for part in parts), Usage()),
        [entry for part in parts for entry in part.entries],
        [number for part in parts for number in part.covered],
        [text for part in parts for text in part.dropped],
    )
