"""Find the turn that a chat stops in, if the assistant was still working."""

from dataclasses import dataclass

from compactor.chat import Message
from compactor.summary.history import History
from compactor.summary.last_turns import exchanges_of, is_for_the_app
from compactor.summary.task import OpenTask

# A user who breaks in leaves the earlier request open. Further back than this, it has most likely been dropped.
MOST_EXCHANGES = 3
MOST_REQUESTS = 6


@dataclass(frozen=True)
class OpenTurn:
    requests: list[Message]
    # All else from the first request on.
    steps: list[Message]
    # What an earlier round handed over of it.
    carried: OpenTask | None
    project: str | None


def open_turn_of(history: History) -> OpenTurn | None:
    # An app's summary does not end the turn that it broke into.
    messages = [message for message in (*history.superseded, *history.with_handed_over) if message.role != "summary"]
    exchanges = exchanges_of(messages)
    unanswered: list[list[Message]] = []
    while exchanges and exchanges[-1][1] is None:
        unanswered.insert(0, exchanges.pop()[0])
    if not unanswered:
        return None
    places = {id(message): place for place, message in enumerate(messages)}
    task = history.task
    starts = [request for requests in unanswered for request in requests if task and request.number == task.start]
    if not starts and not any(message.calls for message in messages[places[id(unanswered[-1][-1])] :]):
        return None
    turn = messages[places[id(starts[-1] if starts else unanswered[-MOST_EXCHANGES:][0][0])] :]
    requests = [message for message in turn if message.role == "user" and not is_for_the_app(message)]
    requests = [requests[0], *requests[1:][1 - MOST_REQUESTS :]]
    asked = set(map(id, requests))
    steps = [message for message in turn if id(message) not in asked]
    return OpenTurn(requests, steps, task if starts else None, history.project)
