"""Tell what was said from the app's own text in the messages of a Codex rollout."""

import re
from collections.abc import Iterator

from compactor.chat import Speaker
from compactor.filtering import ChatBuilder, Tags, inside
from compactor.formats.blocks import blocks_of, read_block, text_of
from compactor.formats.codex_history import Line
from compactor.formats.fields import dig, keyword
from compactor.patterns import lazy_pattern

_INJECTED = Tags(
    *("environment_context", "user_instructions", "turn_aborted", "subagent_notification", "skill", "user_action"),
    *("user_shell_command", "recommended_plugins", "goal_context", "hook_prompt", r"codex_\w+"),
)
_COMMAND = Tags("command")
# The app has the model list the memories that it used, and hides the list.
_HIDDEN = Tags("oai-mem-citation")
# Lines that the app turns into a frame or a button.
_MARKUP = lazy_pattern(r"^(?:</?proposed_plan>|::git-[a-z-]+\{.*\})$\n?", re.MULTILINE)
_NOTICE = lazy_pattern(
    r"# AGENTS\.md instructions|</?image(?: name=[^>\n]*)?>\Z|Warning: (?:apply_patch was|The maximum number of)"
)
_IDE_CONTEXTS = ("# Context from my IDE setup", "# Files mentioned by the user")
_IDE_REQUEST = "## My request for Codex:"
_WRAPPED = lazy_pattern(r"<([a-z]+_\w+)[ >].*</\1>\s*", re.DOTALL)
_OBJECTIVE = Tags("objective", "untrusted_objective")
# The app's own developer messages are tagged, but for those about memories and about working as a team of agents.
_BUILT_IN = ("<", "## Memory", "You are `/root`", "You are an agent in a team of agents")


def read_developer(item: Line, chat: ChatBuilder) -> None:
    for block, kind in _labelled_blocks(item):
        text = text_of([block])
        if chat.chat.messages or text.lstrip().startswith(_BUILT_IN) or _is_apps(kind):
            chat.remove("injected text", text)
        else:
            chat.system(text)


def read_reply(item: Line, chat: ChatBuilder) -> None:
    for block in blocks_of(item.get("content")):
        if block.get("type") == "output_text" and isinstance(text := block.get("text"), str):
            chat.say_typed(_MARKUP.sub("", text), _HIDDEN, "assistant")
        else:
            read_block(block, "assistant", chat)


def read_prompt(item: Line, chat: ChatBuilder, typed: set[str], role: Speaker = "user") -> None:
    """`typed` is what the app showed as the user's messages, if the rollout records that."""
    for block, kind in _labelled_blocks(item):
        text = text_of([block])
        if not text:
            read_block(block, role, chat)
        elif text.startswith("<user_shell_command>"):
            chat.say("user", "\n".join(f"! {inside(piece)}" for tag, piece in _COMMAND.split(text)[:2] if tag))
            chat.remove("tool result", text)
        elif (
            _NOTICE.match(text)
            or (_is_apps(kind) and text[0] in "<#")
            or (typed and not kind.startswith("user") and text not in typed and _WRAPPED.fullmatch(text))
        ):
            chat.remove("injected text", text)
        elif text.lstrip().startswith(_IDE_CONTEXTS) and _IDE_REQUEST in text:
            context, _, request = text.partition(_IDE_REQUEST)
            chat.remove("injected text", context)
            chat.say(role, request.strip())
        else:
            chat.say_typed(text, _INJECTED, role)


def goal_in(item: Line) -> str:
    """The goal that the user set, which the app repeats inside its own orders on every turn."""
    wrappers = (piece for tag, piece in _INJECTED.split(text_of(item.get("content"))) if tag and "context" in tag)
    return next((inside(piece) for text in wrappers for tag, piece in _OBJECTIVE.split(text) if tag), "")


def _labelled_blocks(item: Line) -> Iterator[tuple[Line, str]]:
    """Newer rollouts say what each block is."""
    blocks = blocks_of(item.get("content"))
    kinds = dig(item, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    if not isinstance(kinds, list) or len(kinds) != len(blocks):
        kinds = [None] * len(blocks)
    return zip(blocks, map(keyword, kinds), strict=True)


def _is_apps(kind: str) -> bool:
    return bool(kind) and not kind.startswith(("user", "unknown")) and not kind.endswith("developer_instructions")
