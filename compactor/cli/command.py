"""The command, with a quick way past typer's checks for options that need none."""

from typing import Any

from compactor.cli.help import GroupedHelp

# How the help shows the value of each option that is a number.
NUMBER = "N"
LONGEST_NUMBER = 12


class QuickCommand(GroupedHelp):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """typer imports pydantic to check even a path, which takes a tenth of a usual run."""
        typed = self.make_parser(ctx).parse_args(list(args))[0]
        params: list[Any] = self.get_params(ctx)
        found = [(param, *param.consume_value(ctx, typed)) for param in params]
        if ctx.resilient_parsing or not all(_is_ready(param, value) for param, value, _ in found):
            return super().parse_args(ctx, args)
        for param, value, source in found:
            ctx.set_parameter_source(param.name, source)
            if param.expose_value:
                ctx.params[param.name] = _converted(param, value)
        return []


def _is_ready(param: Any, value: Any) -> bool:
    """`--help`, `--version` and a number that may be wrong are left to typer."""
    if param.callback:
        return not value
    if param.metavar == NUMBER and value is not None:
        return bool(value.isascii() and value.isdigit() and len(value) <= LONGEST_NUMBER)
    return True


def _converted(param: Any, value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    return int(value) if param.metavar == NUMBER and value is not None else value
