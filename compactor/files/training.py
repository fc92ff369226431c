"""A training example teaches nothing without a turn of the assistant's, so its result keeps one."""

from dataclasses import replace

from compactor.chat import Chat, Message
from compactor.pipeline import Compaction
from compactor.settings import Settings
from compactor.summary import budget
from compactor.summary.markup import ACKNOWLEDGEMENT
from compactor.tokens import count_tokens

# The most of the budget that the last exchange, or else the last answer alone, may take whole.
EXCHANGE_SHARE = 0.5
ANSWER_SHARE = 0.7


def settings_for_example(chat: Chat, settings: Settings) -> Settings:
    """Keep the real last answer where it fits; otherwise leave room for an acknowledgement."""
    if settings.strip_only or not chat.messages:
        return settings
    sizes = [count_tokens(message.with_calls()) for message in chat.messages]
    room = budget.ceiling(sum(sizes), sum(sizes), settings)
    last = chat.messages[-1]
    is_kept_anyway = sum(sizes[-2:]) < int(room * budget.LAST_TURNS_SHARE)
    if settings.keep_last is None and last.role == "assistant" and not last.calls and not is_kept_anyway:
        if sum(sizes[-2:]) <= room * EXCHANGE_SHARE:
            return replace(settings, keep_last=2)
        if sizes[-1] <= min(room * ANSWER_SHARE, room - budget.LEAST_USEFUL):
            return replace(settings, keep_last=1)
    spare = count_tokens(ACKNOWLEDGEMENT)
    return replace(
        settings,
        ratio=max(settings.ratio / 2, settings.ratio - spare / max(1, sum(sizes))),
        max_tokens=settings.max_tokens and max(1, settings.max_tokens - spare),
    )


def with_assistant_turn(result: Compaction) -> Compaction:
    if result.summary is None or any(message.role == "assistant" for message in result.messages):
        return result
    summary, *following = result.messages
    return replace(
        result,
        messages=[summary, Message("assistant", ACKNOWLEDGEMENT), *following],
        tokens=replace(result.tokens, result=result.tokens.result + count_tokens(ACKNOWLEDGEMENT)),
    )
