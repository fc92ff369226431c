"""A prompt saved by Google AI Studio: chunks, each a turn, a thought or an attachment."""

from pathlib import Path
from typing import Any

from compactor.filtering import ChatBuilder
from compactor.formats.base import Format, NewChat
from compactor.formats.blocks import speaker_of, text_of
from compactor.formats.fields import as_dict, dicts, dig, only, with_new_ids, without
from compactor.formats.gemini_api import content_of, media_kind, read_parts

ATTACHMENTS = {
    **dict.fromkeys(("driveImage", "inlineImage"), "image"),
    **dict.fromkeys(("driveVideo", "youtubeVideo"), "video"),
    **dict.fromkeys(("driveAudio", "inlineAudio"), "audio"),
    **dict.fromkeys(("driveDocument", "inlineFile"), ""),
}


class AIStudio(Format):
    name = "ai-studio"

    def recognises(self, record: Any) -> bool:
        return isinstance(dig(record, "chunkedPrompt", "chunks"), list)

    def read(self, record: Any, chat: ChatBuilder) -> None:
        instruction = as_dict(dig(record, "systemInstruction"))
        chat.system(instruction.get("text") or text_of(instruction.get("parts")))
        for chunk in dicts(dig(record, "chunkedPrompt", "chunks")):
            chat.begin(chunk.get("createTime"))
            if chunk.get("isThought"):
                chat.remove("thinking block", chunk.get("text"))
            elif speaker := speaker_of(chunk.get("role"), chat):
                # `parts` repeats `text`, but only it tells thinking apart.
                has_thought = any(part.get("thought") for part in dicts(chunk.get("parts")))
                read_parts(chunk.get("parts") if has_thought or not chunk.get("text") else chunk["text"], speaker, chat)
                read_parts([only(chunk, key) for key in ("executableCode", "codeExecutionResult")], speaker, chat)
                for key, kind in ATTACHMENTS.items():
                    if file := as_dict(chunk.get(key)):
                        chat.attachment(speaker, kind or media_kind(file.get("mimeType")), file.get("name"))

    def compose(self, record: Any, new: NewChat) -> Any:
        chunks = [{"role": content_of(message)["role"], "text": message.text} for message in new.messages]
        return {
            **with_new_ids(without(record, "citations")),
            "chunkedPrompt": {**record["chunkedPrompt"], "chunks": chunks},
        }

    def next_step(self, path: Path, record: Any) -> str:
        return "AI Studio is not known to open an uploaded file; use --to markdown and paste the result into a new chat"
