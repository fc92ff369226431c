"""SillyTavern chats: a header line, then a line for each message."""

from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.fields import as_list, dicts, dig, first_dicts, iso_now, keyword, new_id, without

Line = dict[str, Any]

# These tie the chat to the old one, or to the numbers of its messages.
OLD_METADATA = ("integrity", "chat_id_hash", "main_chat", "lastInContextMessageId", "timedWorldInfo")


class SillyTavern(Format):
    name = "sillytavern"

    def recognises(self, record: Any) -> bool:
        return any("mes" in line and "is_user" in line for line in first_dicts(record))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        lines = _messages(record)
        is_group = (
            len({keyword(line.get("name")) for line in lines if not (line.get("is_user") or line.get("is_system"))}) > 1
        )
        for line in lines:
            chat.begin(line.get("send_date"))
            chat.inactive(len(as_list(line.get("swipes"))) - 1)
            if thinking := dig(line, "extra", "reasoning"):
                chat.remove("thinking block", thinking)
            if calls := dicts(dig(line, "extra", "tool_invocations")):
                for call in calls:
                    chat.call(call.get("name"), call.get("parameters"))
                    chat.result(call.get("result"))
            elif line.get("is_system"):
                # Hidden from the model.
                chat.inactive(1)
            elif line.get("is_user"):
                chat.say("user", line["mes"])
            else:
                chat.say("assistant", f"{line.get('name')}: {line['mes']}" if is_group and line["mes"] else line["mes"])

    def write(self, record: Any, new: NewChat) -> Any:
        header = next((line for line in first_dicts(record)[:1] if "mes" not in line), {})
        names = {bool(line.get("is_user")): line.get("name") for line in _messages(record) if not line.get("is_system")}
        names = {True: header.get("user_name") or "User", False: header.get("character_name") or "Assistant"} | names
        metadata = {**without(header.get("chat_metadata"), *OLD_METADATA), "integrity": new_id()}
        lines = [{"user_name": names[True], "character_name": names[False], **header, "chat_metadata": metadata}]
        for message in new.messages:
            is_user = message.role == "user"
            speaker = {"name": names[is_user], "is_user": is_user, "is_system": False}
            lines.append({**speaker, "send_date": iso_now(), "mes": message.text, "extra": {}})
        return lines

    def next_step(self, path: Path, record: Any) -> str:
        return "import it in SillyTavern, under Manage chat files, Import Chat"


def _messages(record: Any) -> list[Line]:
    return [line for line in dicts(record) if "mes" in line]
