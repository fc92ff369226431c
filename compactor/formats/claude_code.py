"""Claude Code sessions: a log of lines, linked into a tree by `parentUuid`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from compactor.chat import Message
from compactor.filtering import ChatBuilder, Tags, attributes, bare_summary, inside, with_notes, without_closing
from compactor.filtering.handovers import split_handover
from compactor.formats.base import Format, NewChat, session_id
from compactor.formats.blocks import blocks_of, read_block, read_content, text_block, text_of
from compactor.formats.claude_code_branch import (
    LEAD,
    Line,
    branch_of,
    count_unexplained,
    is_queued_prompt,
    is_spoken,
    origin_of,
)
from compactor.formats.claude_code_queue import with_queued_prompts
from compactor.formats.claude_code_session import (
    SYNTHETIC,
    folder_name,
    is_listed,
    listing_folder,
    model_of,
    opening_lines,
    own_title,
    projects_folder,
    sessions_in,
)
from compactor.formats.claude_code_tasks import Background, list_open_tasks, mark_failed_in_background
from compactor.formats.container import first_lines
from compactor.formats.fields import (
    PROBE,
    as_dict,
    as_list,
    as_text,
    dicts,
    dig,
    iso_now,
    keyword,
    last_text,
    new_id,
)
from compactor.formats.resume import Resume, plain_name, starting_folder
from compactor.formats.titles import title_of
from compactor.formats.tree import new_chain
from compactor.patterns import lazy_pattern

_TAGS = Tags(
    *("command-name", "command-args", "bash-input", "command-message", "system-reminder", "task-notification"),
    *("local-command-stdout", "local-command-stderr", "local-command-caveat", "bash-stdout", "bash-stderr"),
    *("ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook", "teammate-message"),
    "command-contents",
)
_SKILL = lazy_pattern(r"Base directory for this skill: [^\n]*[/\\]([^/\\\n]+)")
_CHANNEL = Tags("channel")
_NOTICE = lazy_pattern(r"\[Request interrupted by user[^\]\n]*\]|Caveat: The messages below were generated[^\n]*")
_APP_ORIGINS = ("task-notification", "coordinator", "peer")
_REFUSALS = ("The user doesn't want to", "Permission for this tool use was denied")
# What the app says for a user who would rather talk than answer all of its questions.
_WANTS_TO_CLARIFY = "The user wants to clarify these questions."
_ANSWERED_SO_FAR = lazy_pattern(r'(?m)^- "(.*)"\n  Answer: (.*(?:\n(?!- ").*)*)')
# Another agent's words, with a lead-in and advice of the app's around them.
_FROM_AGENT = lazy_pattern(r"(?:[^\n]{1,100}:\n+)?<(?:teammate|agent|cross-session)-message ")
_TEAMMATE = Tags("teammate-message")
# The line with which the app points to a task's output.
_POINTER = lazy_pattern(r"(?<=</task-notification>)\n[^\n:]{1,80}: (?:[/~]|\w:\\)[^\n]*")
# Lines that keep the app's books and hold nothing that was said.
_BOOKKEEPING = (
    *("system", "progress", "attachment", "summary", "file-history", "queue-operation", "last-prompt", "pr-link"),
    *("permission-mode", "mode", "ai-title", "custom-title", "tag", "agent-", "api-request", "cost-state", "atis-"),
    "worktree-state",
)


class ClaudeCode(Format):
    name = "claude-code"
    converts_as = "jsonl"
    has_system_prompt = False
    is_coding_agent = True
    program = "claude"

    def recognises(self, record: Any) -> bool:
        return any(
            isinstance(line, dict) and "uuid" in line and "sessionId" in line and "type" in line
            for line in as_list(record)
        )

    def read(self, record: Any, chat: ChatBuilder) -> None:
        lines = with_queued_prompts(dicts(record))
        superseded, active = branch_of(lines)
        chat.chat.project = last_text([*lines, *active], "cwd")
        chat.chat.branch = None if (branch := last_text(active, "gitBranch")) == "HEAD" else branch
        chat.chat.title = own_title(lines)
        unexplained = count_unexplained(lines, superseded + active)
        chat.inactive(sum(map(is_spoken, lines)) - len(active) - unexplained)
        unknown = sum(not (is_spoken(line) or keyword(line.get("type")).startswith(_BOOKKEEPING)) for line in lines)
        for _ in range(unknown + unexplained):
            chat.remove("unknown item")
        background = Background()
        with chat.superseded() as earlier:
            _read_lines(superseded, earlier, background)
        _read_lines(active, chat, background)
        background.finish(chat)
        chat.event("pull request", last_text(lines, "prUrl"))
        mark_failed_in_background(lines, chat)
        list_open_tasks(active, chat)

    def compose(self, record: Any, new: NewChat) -> Any:
        old = dicts(record)
        active = branch_of(old)[1]
        # With the old sessionId, the app would append to the original file.
        session = session_id(new.key)
        shared = {"isSidechain": False, "sessionId": session, "cwd": new.old.project or str(Path.cwd())}
        shared |= {"gitBranch": branch} if (branch := last_text(active, "gitBranch")) else {}
        model = model_of(active)
        bodies = [_body(message, model) for message in new.messages]
        if model and all(message.role == "user" for message in new.messages):
            # The app takes the model from the last reply, so there must be one. An empty one says nothing.
            bodies.insert(1, _body(Message("assistant"), model))
        lines: list[Line] = [
            {"type": body["role"], "uuid": own, "parentUuid": parent, **shared, "timestamp": iso_now(), "message": body}
            for body, (own, parent, _) in zip(bodies, new_chain(len(bodies)), strict=True)
        ]
        if new.old.messages[0].role == "summary" and not split_handover(new.messages[0].text)[1]:
            # Kept whole, the app's own summary must not turn into the user's words.
            lines[0]["isCompactSummary"] = True
        return opening_lines(old, session, title_of(new.old)) + lines

    def resume(self, path: Path, record: Any) -> Resume:
        active = branch_of(dicts(record))[1]
        folder, session = last_text(active, "cwd"), plain_name(last_text(active, "sessionId"))
        # The app carries a chat on in a file that is named after its id, beside the one that it was given.
        name = f"{session}.jsonl"
        later = next(filter(Path.is_file, [path.with_name(name), *projects_folder().glob(f"*/{name}")]), None)
        place = None if later or not session else listing_folder(starting_folder(folder).resolve()) / name
        opens_path = path.suffix == ".jsonl"
        opened = later or (place if place and not opens_path else path)
        return Resume((self.program, "--resume", str(opened.absolute())), folder, place, opens_path)

    def listed_name(self, folder: Path, key: str) -> str | None:
        return f"{session_id(key)}.jsonl" if is_listed(folder) else None

    def session_files(self, folder: Path) -> Iterable[Path]:
        return (path for path in sessions_in(folder) if not path.name.startswith("agent-"))

    def is_session_of(self, path: Path, folder: Path) -> bool:
        # my_app and my-app share a folder of sessions.
        started_in = filter(None, (as_text(dig(line, "cwd")) for line in first_lines(path, PROBE)))
        project = next(started_in, str(folder))
        return Path(project) == folder or folder_name(project) != folder_name(str(folder))


def _body(message: Message, model: str | None) -> Line:
    if message.role != "assistant":
        return {"role": message.role, "content": message.text}
    content = text_block(message.text) if message.text else []
    body: Line = {"role": "assistant", "type": "message", "id": f"msg_{new_id()}", "content": content}
    body |= {"stop_reason": "end_turn", "usage": {"input_tokens": 0, "output_tokens": 0}}
    return body | {"model": model} if model else body


def _read_lines(lines: list[Line], chat: ChatBuilder, background: Background) -> None:
    reply_id = None
    for line in lines:
        message = as_dict(line.get("message"))
        if keyword(line.get("type")) != "assistant":
            _read_user(line, chat)
        elif message.get("model") == SYNTHETIC or line.get("isApiErrorMessage"):
            chat.remove("injected text", text_of(message.get("content")))
        else:
            # One reply is split over several lines.
            if reply_id is None or message.get("id") != reply_id:
                chat.begin(line.get("timestamp"))
            reply_id = message.get("id")
            read_content(message.get("content"), "assistant", chat)
        background.see(line, chat)


def _read_user(line: Line, chat: ChatBuilder) -> None:
    holder = as_dict(line.get("attachment" if is_queued_prompt(line) else "message"))
    content = holder.get("content", holder.get("prompt"))
    blocks = blocks_of(content)
    if not blocks:
        chat.remove("unknown item")
    elif keyword(blocks[0].get("type")) != "tool_result":
        chat.begin(line.get("timestamp"))
    text, origin = text_of(content), origin_of(line)
    if line.get("isCompactSummary"):
        chat.say("summary", bare_summary(text))
    elif origin == "channel":
        _read_channel(text, chat)
    elif origin != "human" and _FROM_AGENT.match(text):
        _read_teammates(text, chat)
    elif line.get("isMeta") or holder.get("isMeta") or origin in _APP_ORIGINS or line.get("promptSource") == "system":
        chat.remove("injected text", text)
        if skill := _SKILL.match(text):
            chat.event("skill", skill[1])
    elif line.get("isSidechain") and text:
        chat.say_typed(text, _TAGS, chat.as_parent_agent())
    elif line.get("planContent"):
        _read_typed(without_closing(text), chat)
    else:
        for block in blocks:
            match keyword(block.get("type")):
                case "text":
                    _read_typed(as_text(block.get("text")), chat)
                case "tool_result":
                    _read_result(block, as_dict(line.get("toolUseResult")), chat)
                case _:
                    read_block(block, "user", chat)


def _read_teammates(text: str, chat: ChatBuilder) -> None:
    """A teammate's task comes from the lead. All else is reports."""
    for tag, piece in _TEAMMATE.split(text):
        if tag and attributes(piece).get("teammate_id") == LEAD:
            chat.say(chat.as_parent_agent(), inside(piece))
        else:
            chat.remove("injected text", piece)


def _read_channel(text: str, chat: ChatBuilder) -> None:
    """What a person sent through a chat service. The app adds its own advice around it."""
    for tag, piece in _CHANNEL.split(text):
        if tag:
            chat.name("user", attributes(piece).get("user"))
            chat.say("user", inside(piece))
        else:
            chat.remove("injected text", piece)


def _read_result(block: Line, details: Line, chat: ChatBuilder) -> None:
    if isinstance(answers := details.get("answers"), dict):
        notes = as_dict(details.get("annotations"))
        noted = {asked: with_notes(answers.get(asked), dig(notes, asked, "notes")) for asked in answers | notes}
        chat.result({"answers": noted}, block.get("tool_use_id"))
        return
    read_block(block, "user", chat)
    output = text_of(block.get("content")).removeprefix("Error: ")
    if block.get("is_error") is not False and output.startswith(_REFUSALS):
        said = output.partition("he user said:")[2].partition("\n\nNote: The user's next message")[0]
        _read_refusal(said.strip(), chat)


def _read_refusal(said: str, chat: ChatBuilder) -> None:
    if not said.startswith(_WANTS_TO_CLARIFY):
        _read_typed(said, chat)
        return
    chat.remove("injected text", said)
    for question, answer in _ANSWERED_SO_FAR.findall(said):
        chat.answered(question, answer)


def _read_typed(text: str, chat: ChatBuilder) -> None:
    if notice := _NOTICE.match(text):
        chat.remove("injected text", notice[0])
        text = text[notice.end() :].lstrip()
    for tag, piece in _TAGS.split(_POINTER.sub("", text) if "</task-notification>" in text else text):
        match tag:
            case None:
                chat.say("user", piece)
            case "command-name" | "command-args":
                chat.say("user", inside(piece), joiner=" ")
            case "bash-input":
                chat.say("user", f"! {inside(piece)}")
            case _:
                chat.remove("injected text", piece)
