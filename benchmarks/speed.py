"""Measure the speed and memory of whole processes, as ratios within one run, and print them as Markdown.

    python benchmarks/speed.py                        every row but big, on made-up inputs
    python benchmarks/speed.py chat session           only these rows
    python benchmarks/speed.py big --big-mb 500       a ChatGPT export and a JSONL data set of that size
    python benchmarks/speed.py --scale 0.1 --rounds 1 a quick check that it all runs

Each process is run in turn with those that it is compared with, and its best time counts. The floor is floor.py.
sumy and LLMLingua-2 are measured if they are installed: `pip install -e ".[peers]"`.
"""

import argparse
import compileall
import math
import platform
import tempfile
from pathlib import Path

from inputs import Inputs
from measure import Bench
from rows import ROWS, Finding

from compactor.files.workers import core_count


def number(value: float) -> str:
    return "n/a" if math.isnan(value) else f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def cells(finding: Finding) -> tuple[str, ...]:
    target = verdict = ""
    if finding.at_most is not None:
        target, verdict = f"at most {finding.at_most:g}", "met" if finding.figure <= finding.at_most else "**missed**"
    elif finding.at_least is not None:
        target, verdict = (
            f"at least {finding.at_least:g}",
            "met" if finding.figure >= finding.at_least else "**missed**",
        )
    if math.isnan(finding.figure):
        return finding.work, target, "", "not measured"
    return finding.work, target, number(finding.figure) + finding.unit, verdict


def print_row(*row: str) -> None:
    print(f"| {' | '.join(row)} |", flush=True)


def print_heading(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--chats", type=existing, metavar="DIR", help="take the text from these OpenAI-format chats")
    parser.add_argument("--session", type=existing, metavar="FILE", help="a Claude Code or Codex session")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each process; short ones get a multiple")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of the inputs that are written")
    parser.add_argument("--big-mb", type=float, metavar="MB", help="add the big row, at this size (default: 500)")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"no row is named {unknown[0]}; choose from {', '.join(ROWS)}")
    if options.rounds < 1 or options.scale <= 0:
        parser.error("--rounds and --scale must be above 0")
    chosen = options.rows or [name for name in ROWS if name != "big"]
    options.rows = dict.fromkeys([*chosen, "big"] if options.big_mb else chosen)
    return options


def main() -> None:
    options = parse_options()
    # As pip does for any install but an editable one.
    compileall.compile_dir(Path(__file__).parents[1] / "compactor", quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.rounds)
        inputs = Inputs(Path(folder), options.chats, options.session, options.scale, options.big_mb or 500)
        findings = [finding for name in options.rows for finding in ROWS[name](bench, inputs)]
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, {core_count()} cores.")
    print(f"Chats: {'given' if options.chats else 'made up'}. Session: {'given' if options.session else 'made up'}.")
    print_heading("Work", "Target", "Figure", "Result")
    for finding in findings:
        print_row(*cells(finding))
    print_heading("Process", "Seconds", "CPU seconds", "Peak MB")
    for label, cost in bench.measured:
        print_row(label, number(cost.seconds), number(cost.cpu_seconds), number(cost.megabytes))


if __name__ == "__main__":
    main()
