"""Which options the user typed, as against those from the environment and the defaults."""

from collections.abc import Container

import typer


def stray_option(ctx: typer.Context, allowed: Container[str]) -> str | None:
    """The first one typed that is not allowed, as a message names it."""
    for param in ctx.command.params:
        given = ctx.get_parameter_source(name := param.name or "")
        if given and given.name == "COMMANDLINE" and name not in allowed:
            return "a path" if name == "paths" else param.opts[-1]
    return None
