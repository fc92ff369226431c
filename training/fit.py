"""Fit all the weights, and score them on projects that were left out of the fitting.

It writes compactor/fitted/, then prints what each signal of a statement's worth earns, and the held-out scores.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fit_rules import fit_rules, rule_examples
from fit_wording import fit_wording
from fit_worth import Example, fit_worth
from labelled import FOLDS, labelled_chats, outside, project_of, with_long_chats
from sklearn.metrics import r2_score
from tables import use_folder

from compactor.fitted import FOLDER
from compactor.offline.signals import SIGNALS
from compactor.offline.worth import Inputs, predict

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from handoff_scores import cases, shares, whole_chat_checks

# The command, with the tables of another folder.
WITH_TABLES = (
    "import pathlib, sys, compactor.fitted, compactor.cli;"
    "compactor.fitted.FOLDER = pathlib.Path(sys.argv.pop(1)); compactor.cli.main()"
)


class Examples(NamedTuple):
    """Those of one fold."""

    rules: np.ndarray
    worth: list[Example]


def fit_words(folder: Path, fold: tuple[str, ...]) -> None:
    """The tables of wording, from all projects but these."""
    use_folder(folder)
    fit_wording(outside(labelled_chats(), fold))


def examples_of(folder: Path, fold: tuple[str, ...]) -> Examples:
    """Their wording is judged by tables that never saw these projects, as it is in use."""
    use_folder(folder)
    chats = [chat for chat in labelled_chats() if chat.project in fold]
    return Examples(
        rule_examples([chat for chat in chats if not chat.language]), list(map(Example.of, with_long_chats(chats)))
    )


def fit_signals(folder: Path, examples: list[Examples]) -> None:
    use_folder(folder)
    fit_rules(np.vstack([fold.rules for fold in examples]))
    fit_worth([example for fold in examples for example in fold.worth])


def held_out_command(folder: Path) -> list[str]:
    return [sys.executable, "-c", WITH_TABLES, str(folder), "-j", "1"]


def held_out_scores(folders: list[Path], ratio: str) -> dict[str, float]:
    checks = []
    for folder, fold in zip(folders, FOLDS, strict=True):
        chosen = [case for case in cases() if project_of(case["id"]) in fold]
        checks += whole_chat_checks(chosen, ["--ratio", ratio], held_out_command(folder))
    return {name: round(share, 3) for name, share in sorted(shares(checks).items())}


def explained(folders: list[Path], examples: list[Examples], change: Callable[[Inputs], Inputs]) -> np.ndarray:
    """How much of the variance in worth is explained, in percent: in left-out real chats, and in made-up ones."""
    found: tuple[list, list] = [], []
    for folder, fold in zip(folders, examples, strict=True):
        use_folder(folder)
        for own in fold.worth:
            found[own.is_made_up].append((own.worth, predict(change(own.inputs))))
    return np.array([100 * r2_score(*map(np.concatenate, zip(*pairs, strict=True))) for pairs in found])


def ablations(folders: list[Path], examples: list[Examples]) -> dict[str, np.ndarray]:
    """The points of that which are lost when a signal is the same for every statement, or the words are blank."""
    usual = np.vstack([own.inputs.signals for fold in examples for own in fold.worth]).mean(axis=0)

    def without(name: str, inputs: Inputs) -> Inputs:
        signals = np.where([other == name for other in SIGNALS], usual, inputs.signals)
        return inputs._replace(signals=signals, tokens=inputs.tokens * (name != "the words"))

    full = explained(folders, examples, lambda inputs: inputs)
    lost = {name: full - explained(folders, examples, partial(without, name)) for name in ("the words", *SIGNALS)}
    return {"explained": full} | dict(sorted(lost.items(), key=lambda item: -item[1][0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave each fold's tables there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = [(options.keep or Path(scratch)) / str(place) for place in range(len(FOLDS))]
        for folder, fold in zip(folders, FOLDS, strict=True):
            fit_words(folder, fold)
        examples = list(map(examples_of, folders, FOLDS))
        fit_words(FOLDER, ())
        fit_signals(FOLDER, examples)
        for place, folder in enumerate(folders):
            fit_signals(folder, examples[:place] + examples[place + 1 :])
        for name, (real, made_up) in ablations(folders, examples).items():
            print(f"{name:28}{real:6.1f}{made_up:6.1f}")
        for ratio in ("0.4", "0.2"):
            print(f"Held out, at {ratio}:", held_out_scores(folders, ratio))


if __name__ == "__main__":
    main()
