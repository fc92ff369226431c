"""The command line. Nothing outside this package imports typer or rich."""

import os
import sys

INTERRUPTED = 130
CLOSED_PIPE = 141


def main() -> None:
    try:
        from compactor.cli.options import app

        app(prog_name="compactor" if "compactor" in os.path.basename(sys.argv[0]) else "compact")  # noqa: PTH119
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
