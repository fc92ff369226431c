"""Failures that reach the user as one line."""


class CompactError(Exception):
    """An input could not be compacted; the message names the cause."""


class NotAChatError(CompactError):
    """Well-formed JSON that holds no chat. A directory run passes over it."""


class EngineError(CompactError):
    """The model cannot be used at all, so a batch stops instead of failing again for each file."""


class UsageError(CompactError, ValueError):
    """Options that make no sense, alone or together."""
