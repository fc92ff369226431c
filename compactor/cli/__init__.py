"""The command line. Nothing outside this package imports typer or rich."""

import os
import sys

from compactor.startup import prepare_exit, prepare_process

INTERRUPTED = 130
CLOSED_PIPE = 141


def main() -> None:
    prepare_process()
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # Python gives None for a stream that was closed, as by `>&-`.
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: PTH123, SIM115
    try:
        match sys.argv[1:]:
            # An app waits for this, and no wrong `COMPACT_*` variable may stop it, so it goes around the parser.
            case ["--hook", host, *rest] if rest in ([], ["--replace"]):
                from compactor.hosts.hook import run_hook

                return run_hook(host, replace=bool(rest))
        from compactor.cli.options import app

        app(prog_name="compactor" if "compactor" in os.path.basename(sys.argv[0]) else "compact")  # noqa: PTH119
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        prepare_exit()
