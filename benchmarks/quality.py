"""Score what the command keeps, and compare it with the committed baselines.

    python benchmarks/quality.py            fails if a figure is worse than its baseline by more than the tolerance
    python benchmarks/quality.py --renew    writes today's figures to baselines.json

It needs the labelled chats in ../shared, and does nothing without them.
"""

import argparse
import json
import sys
from pathlib import Path

from data import HANDOFF, RETENTION
from handoff_scores import cases, score_cuts, shares, whole_chat_checks
from retention_scores import score_retention

BASELINES = Path(__file__).with_name("baselines.json")
TOLERANCE = 0.01
# These are better when lower, and each has its own tolerance.
COSTS = {"misled": 0.005, "stale facts": 2, "median hand-over tokens": 30}

SUITES = {
    "sessions at 0.4": lambda: shares(whole_chat_checks(cases())),
    "sessions at 0.2": lambda: shares(whole_chat_checks(cases(), ["--ratio", "0.2"])),
    "cuts": score_cuts,
    "retention": score_retention,
}


def is_worse(name: str, figure: float, baseline: float) -> bool:
    return figure > baseline + COSTS[name] if name in COSTS else figure < baseline - TOLERANCE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--renew", action="store_true", help="write the baselines")
    renews = parser.parse_args().renew
    if not (HANDOFF.is_dir() and RETENTION.is_dir()):
        print("The labelled chats are not beside this checkout, so nothing was scored.")
        return int(renews)
    figures = {suite: {name: round(value, 3) for name, value in score().items()} for suite, score in SUITES.items()}
    if renews:
        BASELINES.write_text(json.dumps(figures, indent=2, sort_keys=True) + "\n")
    worse = 0
    for suite, baselines in json.loads(BASELINES.read_bytes()).items():
        for name, baseline in baselines.items():
            figure = figures[suite].get(name, 0)
            worse += (has_fallen := is_worse(name, figure, baseline))
            print(f"{suite:16}{name:25}{figure:8g}  baseline {baseline:g}{'  WORSE' * has_fallen}")
    return int(worse > 0)


if __name__ == "__main__":
    sys.exit(main())
