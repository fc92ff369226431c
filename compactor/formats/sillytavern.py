"""SillyTavern chats: a header line, then a line for each message."""

from pathlib import Path
from typing import Any

from compactor.chat import Speaker
from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.copies import without_copies
from compactor.formats.fields import as_list, as_text, dicts, dig, first_dicts, iso_now, keyword, new_id, without

Line = dict[str, Any]

ROLES: tuple[Speaker, ...] = ("user", "assistant")
# These tie the chat to the old one, or to the numbers of its messages.
OLD_METADATA = ("integrity", "chat_id_hash", "main_chat", "lastInContextMessageId", "timedWorldInfo")


class SillyTavern(Format):
    name = "sillytavern"
    has_names = True

    def recognises(self, record: Any) -> bool:
        return any("mes" in line and "is_user" in line for line in first_dicts(record))

    def read(self, record: Any, chat: ChatBuilder) -> None:
        lines = _messages(record)
        shared_roles = [role for role in ROLES if len(set(map(keyword, _names(lines, role)))) > 1]
        for line in lines:
            chat.begin(line.get("send_date"))
            if _role(line) in shared_roles or _is_narration(line):
                chat.name(_role(line), line.get("name"))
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
            else:
                chat.say(_role(line), line["mes"])

    def compose(self, record: Any, new: NewChat) -> Any:
        header = next((line for line in first_dicts(record)[:1] if "mes" not in line), {})
        old = _messages(record)
        user = [header.get("user_name") or "User", *_names(old, "user")][-1]
        character = [header.get("character_name") or "Assistant", *_names(old, "assistant")][-1]
        narrators = [line.get("name") for line in old if _is_narration(line)]
        kept = without(header.get("chat_metadata"), *OLD_METADATA)
        metadata = {**without_copies(kept, kept, new.old), "integrity": new_id()}
        lines = [{"user_name": user, "character_name": character, **header, "chat_metadata": metadata}]
        for message in new.messages:
            is_user = message.role == "user"
            speaker = {"name": message.name or (user if is_user else character), "is_user": is_user, "is_system": False}
            extra = {"type": "narrator"} if message.name and message.name in narrators else {}
            lines.append({**speaker, "send_date": iso_now(), "mes": message.text, "extra": extra})
        return lines

    def next_step(self, path: Path, record: Any) -> str:
        return "import it in SillyTavern, under Manage chat files, Import Chat"


def _role(line: Line) -> Speaker:
    return "user" if line.get("is_user") else "assistant"


def _is_narration(line: Line) -> bool:
    return bool(dig(line, "extra", "type") == "narrator")


def _names(lines: list[Line], role: Speaker) -> list[str]:
    """The persona or character behind each of a role's lines."""
    spoken = (line for line in lines if _role(line) == role and not (line.get("is_system") or _is_narration(line)))
    return [name for line in spoken if (name := as_text(line.get("name")))]


def _messages(record: Any) -> list[Line]:
    return [line for line in dicts(record) if "mes" in line]
