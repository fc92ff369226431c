"""Tell an earlier run's result from anyone else's file, and a finished one from one that is not."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from compactor.chat import Chat
from compactor.errors import CompactError
from compactor.files.naming import chats_in, content_digest, holds_untouched_results
from compactor.files.records import Tally
from compactor.files.rewrite import Rewrite
from compactor.formats import Source, load, open_source
from compactor.formats.source import spooled
from compactor.summary.header import stamp_marks
from compactor.summary.parse import after_summary, is_untouched_result, parse_summary

NOT_COMPACTED = "it was carried over as it is; --force tries it again"


@dataclass(frozen=True)
class EarlierResult:
    # The chats of a file of many that it leaves uncompacted.
    problems: list[str]


def is_itself_a_result(rewrite: Rewrite) -> bool:
    """A result also holds the chats that were too short or unreadable, so only one that would shrink is fresh."""
    document = rewrite.document
    if not holds_untouched_results(rewrite.data, document):
        return False
    return not document.many or all(cause for _, cause in rewrite.untreated(document, is_untouched_result))


def earlier_result(rewrite: Rewrite, path: Path, key: str) -> EarlierResult | None:
    """None unless the file is a whole result of this source and these settings, whatever was said in it since."""
    if not path.is_file():
        return None
    with open_source(path) as old:
        is_stamped = old.holds(*stamp_marks(rewrite.fingerprint.stamp))
        if not is_stamped and rewrite.settings.uses_model:
            return None
        found = _read_back(rewrite, old) if is_stamped else None
        if found and not found.problems:
            return found
        # Only a fresh result tells what a file in doubt should hold.
        tally = Tally()
        with spooled(rewrite.offline().chunks(tally, key)) as new:
            if is_stamped:
                is_whole = not _is_cut_short(old, new, is_text=rewrite.output.layout.kind == "text")
            else:
                is_whole = _starts_alike(old, new if tally.changed else rewrite.data)
    return EarlierResult(tally.problems or (found.problems if found else [])) if is_whole else None


def _read_back(rewrite: Rewrite, old: Source) -> EarlierResult | None:
    """None if the result may be cut short, which text does not show."""
    if rewrite.output.layout.kind == "text":
        return None
    with suppress(CompactError):
        result = load(old)
        if not rewrite.document.many:
            return EarlierResult([]) if any(map(_has_last_turns, chats_in(result))) else None
        if result.many and result.count() >= rewrite.document.count():
            left = rewrite.untreated(result, _is_result)
            return EarlierResult([f"chat {number}: {cause or NOT_COMPACTED}" for number, cause in left])
    return None


def _is_result(chat: Chat) -> bool:
    return is_untouched_result(chat) is not None


def _has_last_turns(chat: Chat) -> bool:
    """Whether it has all the messages that its summary announces. A log still loads when it has lost whole lines."""
    summary = parse_summary(chat.messages[0].text) if chat.messages else None
    return summary is not None and len(after_summary(chat.messages)) >= len(summary.header.following)


def _is_cut_short(old: Source, new: Source, *, is_text: bool) -> bool:
    if is_text:
        is_start = old.size < new.size and content_digest(old) == content_digest(replace(new, size=old.size))
        return is_start or old.read(old.size - 1, 1) != b"\n"
    try:
        return _extent(old) < _extent(new)
    except CompactError:
        return True


def _starts_alike(old: Source, new: Source) -> bool:
    """Whether the file opens with the new result's messages. This tells a result that has no summary to stamp."""
    if old.size == new.size and content_digest(old) == content_digest(new):
        return True
    try:
        return all(
            before is not None and after is not None and before[: len(after)] == after
            for before, after in zip_longest(_texts(old), _texts(new))
        )
    except CompactError:
        return False


def _extent(source: Source) -> tuple[int, int]:
    """How many chats it has, and how many messages the last one has."""
    return max(enumerate(map(len, _texts(source)), 1), default=(0, 0))


def _texts(source: Source) -> Iterator[list[str]]:
    return ([message.with_calls() for message in chat.messages] for chat in chats_in(load(source)))
