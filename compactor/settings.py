"""What the user asked for, checked once."""

from dataclasses import dataclass

from compactor.errors import UsageError

DEFAULT_RATIO = 0.4
OFFLINE = "offline"


@dataclass(frozen=True, kw_only=True)
class Settings:
    ratio: float = DEFAULT_RATIO
    max_tokens: int | None = None
    # In place of the ratio.
    fit: int | None = None
    keep_last: int | None = None
    keep_steps: int = 0
    pins: tuple[str, ...] = ()
    focus: str | None = None
    strip_only: bool = False
    # One chat of a file: its number, its id or words of its title.
    chat: str | None = None
    source_format: str | None = None
    target_format: str | None = None
    model: str | None = None
    api_base: str | None = None
    window: int | None = None
    # A chat whose full size is under this many tokens is skipped.
    if_over: int | None = None
    dry_run: bool = False
    # What real calls after the new chat take of `max_tokens` and `fit`.
    reserved: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.ratio < 1:
            raise UsageError("the ratio must lie between 0 and 1, like 0.25 or 25%")
        for name, value, least in (
            ("max-tokens", self.max_tokens, 1),
            ("fit", self.fit, 1),
            ("keep-steps", self.keep_steps, 0),
            ("window", self.window, 1),
            ("keep-last", self.keep_last, 0),
        ):
            if value is not None and value < least:
                raise UsageError(f"{name} must be at least {least}")

    @property
    def limit(self) -> int | None:
        """The size that nothing wins over."""
        return min((size - self.reserved for size in (self.max_tokens, self.fit) if size), default=None)

    @property
    def limit_option(self) -> str:
        """The option that sets the limit, as it was given."""
        is_fit = self.fit and self.fit <= (self.max_tokens or self.fit)
        return f"--fit {self.fit:,}" if is_fit else f"--max-tokens {self.max_tokens or 0:,}"

    @property
    def uses_model(self) -> bool:
        return self.model not in (None, "", OFFLINE) and not self.strip_only

    def signature(self) -> str:
        """The settings that change a result, and so its name."""
        model = self.model if self.uses_model else None
        shape = (self.ratio, self.max_tokens, self.keep_last, self.pins, self.focus, self.strip_only)
        # Only where they are set, so that results from before these options keep their names.
        newer = (self.fit, self.keep_steps) if self.fit or self.keep_steps else ()
        return ascii((*shape, self.source_format, self.target_format, model, *newer))
