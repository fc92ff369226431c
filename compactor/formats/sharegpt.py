"""ShareGPT data sets: turns of `from` and `value`, which trainers expect to alternate."""

from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder, fields_of
from compactor.formats.base import Format, NewChat
from compactor.formats.fields import dicts, dig, first_dicts, keyword
from compactor.formats.openai import message_list, read_messages, with_messages

Turn = dict[str, Any]


class ShareGPT(Format):
    name = "sharegpt"
    roles_alternate = True
    is_training_data = True

    def recognises(self, record: Any) -> bool:
        turns = first_dicts(message_list(record))
        if dig(record, "conversations") == []:
            return "id" in record
        return any(keyword(turn.get("from")) in ("human", "user", "gpt") and "value" in turn for turn in turns)

    def read(self, record: Any, chat: ChatBuilder) -> None:
        chat.system(dig(record, "system"))
        read_messages([_as_openai(turn) for turn in dicts(message_list(record))], chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        turns = dicts(message_list(record))
        used = {keyword(turn.get("from")) for turn in turns}
        names = {"user": "human", "assistant": "gpt"}
        spoken = [
            {"from": message.role if message.role in used else names[message.role], "value": message.text}
            for message in new.messages
        ]
        return with_messages(record, [turn for turn in turns if keyword(turn.get("from")) == "system"] + spoken)

    def next_step(self, path: Path, record: Any) -> str:
        return "use it in place of the original data set"


def _as_openai(turn: Turn) -> Turn:
    if keyword(turn.get("from")) == "function_call":
        return {"role": "assistant", "tool_calls": [fields_of(turn.get("value"))]}
    return {"role": turn.get("from"), "name": turn.get("name"), "content": turn.get("value")}
