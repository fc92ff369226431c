"""`compact` and `compact_file`: the command's work for Python programs. They print nothing and raise on failure."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, Unpack

from compactor.engines import choose_summariser
from compactor.errors import CompactError, EngineError, NotAChatError, UsageError
from compactor.files.batch import run_tasks
from compactor.files.inputs import STANDARD_STREAM, list_tasks
from compactor.files.naming import Fingerprint, content_digest
from compactor.files.outcome import Outcome
from compactor.files.records import RecordJob
from compactor.formats import TARGETS, Format, detect, find_format, read_chat
from compactor.formats.objects import as_json
from compactor.pipeline import Tokens
from compactor.settings import DEFAULT_RATIO, Settings
from compactor.sizes import parse_ratio, parse_threshold
from compactor.summary.engine import Usage
from compactor.summary.header import Origin


class Options(TypedDict, total=False):
    """Each means what the command's option of that name means."""

    ratio: float | str
    max_tokens: int | None
    fit: int | None
    keep_last: int | None
    keep_steps: int
    pin: str | Sequence[str]
    focus: str | None
    strip_only: bool
    model: str | None
    api_base: str | None
    window: int | None
    if_over: float | str | None


@dataclass(frozen=True)
class Compacted:
    """A new chat. If it was skipped, `skipped` says why and `messages` is a copy of the old one."""

    messages: list[Any]
    summary: str | None
    tokens: Tokens
    skipped: str | None = None
    usage: Usage | None = None
    notes: tuple[str, ...] = ()


def compact(messages: Iterable[Any], *, format: str | None = None, **options: Unpack[Options]) -> Compacted:
    """Compact a list of messages, which is left as it is. pydantic-ai's and LangChain's objects come back as such.

    `format="anthropic"` makes roles alternate in a list that shows no sign of being Anthropic's.
    """
    settings = _settings(options, source_format=format)
    if isinstance(messages, str | bytes | dict | os.PathLike):
        raise UsageError("compact() takes a list of messages; for a file, use compact_file()")
    saved, restore = as_json(list(messages))
    # Through JSON, so that the result shares nothing with the caller's objects.
    data = json.dumps(saved, default=plain_value)
    record = json.loads(data)
    if not record:
        return Compacted([], None, Tokens(), "it holds no messages")
    found = format_of_list(record, format)
    fingerprint = Fingerprint.of(content_digest(data.encode()), settings)
    origin, key = Origin(None, fingerprint.stamp), next(fingerprint.keys())
    with closing(choose_summariser(settings)) as summariser:
        new, result = RecordJob(settings, summariser, found, None, origin, None, key)(record)
        if result.usage:
            summariser.saved(result.usage)
    summary = None if result.summary is None else read_chat(found, new).messages[0].text
    return Compacted(restore(new), summary, result.tokens, result.skipped, result.usage, result.notes)


def compact_file(
    path: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    format: str | None = None,
    to: str | None = None,
    chat: int | str | None = None,
    force: bool = False,
    dry_run: bool = False,
    **options: Unpack[Options],
) -> Outcome:
    """Do what `compact PATH` does. `format` is its `--from`."""
    wanted = None if chat is None else str(chat)
    settings = _settings(options, source_format=format, target_format=to, chat=wanted, dry_run=dry_run)
    source, destination = os.fspath(path), None if output is None else os.fspath(output)
    if STANDARD_STREAM in (source, destination) or Path(source).is_dir():
        raise UsageError("compact_file() takes one file; a directory and - are for the command")
    # One job: a library must not fork its caller's process.
    (outcome,) = run_tasks(list_tasks([source], destination, force=force), settings, jobs=1)
    if outcome.status == "failed":
        raise (EngineError if outcome.is_fatal else CompactError)(f"{source}: {outcome.reason}")
    return outcome


def format_of_list(messages: list[Any], name: str | None) -> Format:
    if not (found := detect(messages)):
        raise NotAChatError("not a list of chat messages; each needs a role and content")
    return find_format(name) if name else found


def as_pins(pin: str | Sequence[str]) -> tuple[str, ...]:
    return (pin,) if isinstance(pin, str) else tuple(pin)


def _settings(options: Options, **fixed: Any) -> Settings:
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"unknown option {unknown[0]!r}; choose from {', '.join(Options.__annotations__)}")
    if options.get("fit") is not None and "ratio" in options:
        raise UsageError("fit takes the place of ratio; give one of them")
    rest: dict[str, Any] = dict(options)
    settings = Settings(
        ratio=parse_ratio(rest.pop("ratio", DEFAULT_RATIO)),
        pins=as_pins(rest.pop("pin", ())),
        if_over=parse_threshold(rest.pop("if_over", None), rest.get("window"), rest.get("model")),
        **rest,
        **fixed,
    )
    if settings.source_format:
        find_format(settings.source_format)
    if settings.target_format:
        find_format(settings.target_format, TARGETS)
    return settings


def plain_value(value: Any) -> Any:
    """Agent loops append the SDK's own reply objects to their messages."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True)
    raise UsageError(f"a message holds a {type(value).__name__}, which is not JSON")
