"""Failures that reach the user as one line."""


class CompactError(Exception):
    """An input could not be compacted; the message names the cause."""


class NotAChatError(CompactError):
    """Well-formed JSON that holds no chat. A directory run passes over it."""


class EngineError(CompactError):
    """The model cannot be used at all, so a batch stops instead of failing again for each file."""


class UsageError(CompactError, ValueError):
    """Options that make no sense, alone or together."""


def os_cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def describe(error: Exception) -> str:
    """The cause of any failure, foreseen or not, in one line."""
    if isinstance(error, CompactError):
        return str(error)
    if isinstance(error, OSError):
        return os_cause(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory for it"
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    # The exception's own text may quote the chat, so only its place is given.
    place, trace = "", error.__traceback__
    while trace:
        if (module := trace.tb_frame.f_globals.get("__name__", "")).startswith("compactor"):
            place = f" in {module}, line {trace.tb_lineno}"
        trace = trace.tb_next
    return f"internal error ({type(error).__name__}{place}); please report it"
