"""`--install`, `--uninstall` and `--hook`."""

import typer

from compactor.cli.given import stray_option
from compactor.errors import UsageError


def run_in_host(
    ctx: typer.Context, install: str | None, uninstall: str | None, hook: str | None, *, replace: bool
) -> int:
    if hook is not None and install is None and uninstall is None:
        from compactor.hosts.hook import run_hook

        run_hook(hook, replace=replace)
        return 0
    from compactor.cli.run import DONE, exit_code
    from compactor.hosts import installing

    def work() -> int:
        if install is not None:
            _refuse_others(ctx, "install", "replace")
            lines = installing.install(install, replace=replace)
        elif uninstall is not None:
            _refuse_others(ctx, "uninstall")
            lines = installing.uninstall(uninstall)
        else:
            raise UsageError("--replace goes with --install")
        if not ctx.params["quiet"]:
            print(*lines, sep="\n")
        return DONE

    return exit_code(work)


def _refuse_others(ctx: typer.Context, *allowed: str) -> None:
    if stray := stray_option(ctx, {*allowed, "quiet"}):
        raise UsageError(f"{stray} does not go with --{allowed[0]}")
