"""Fit all the weights, and score them on projects that were left out of the fitting.

python training/fit.py            writes compactor/fitted/, then prints the held-out scores
python training/fit.py --ablate   prints what each signal of a statement's worth earns, and writes nothing
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from fit_rules import fit_rules, rule_examples
from fit_wording import fit_wording
from fit_worth import Graded, fit_phrasing, fit_worth, worth_examples
from labelled import FOLDS, labelled_chats, outside, project_of
from sklearn.ensemble import HistGradientBoostingRegressor
from tables import use_folder

from compactor.fitted import FOLDER
from compactor.offline.signals import SIGNALS

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from handoff_scores import cases, shares, whole_chat_checks

# The command, with the tables of another folder.
WITH_TABLES = (
    "import pathlib, sys, compactor.fitted, compactor.cli;"
    "compactor.fitted.FOLDER = pathlib.Path(sys.argv.pop(1)); compactor.cli.main()"
)


def fit_words(folder: Path, fold: tuple[str, ...]) -> None:
    """The tables of words, from all projects but these."""
    use_folder(folder)
    chats = outside(labelled_chats(), fold)
    fit_wording(chats)
    fit_phrasing(list(map(Graded.of, chats)))


def examples_of(folder: Path, fold: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """For rules and for worth. The words are judged by tables that never saw these projects, as they are in use."""
    use_folder(folder)
    chats = [chat for chat in labelled_chats() if chat.project in fold]
    return rule_examples(chats), worth_examples(list(map(Graded.of, chats)))


def fit_signals(folder: Path, examples: list[tuple[np.ndarray, np.ndarray]]) -> None:
    use_folder(folder)
    fit_rules(np.vstack([rules for rules, _ in examples]))
    fit_worth(np.vstack([worth for _, worth in examples]))


def fit_folds(folders: list[Path], examples: list[tuple[np.ndarray, np.ndarray]]) -> None:
    for place, folder in enumerate(folders):
        fit_signals(folder, examples[:place] + examples[place + 1 :])


def held_out_command(folder: Path) -> list[str]:
    return [sys.executable, "-c", WITH_TABLES, str(folder), "-j", "1"]


def held_out_scores(folders: list[Path], ratio: str) -> dict[str, float]:
    checks = []
    for folder, fold in zip(folders, FOLDS, strict=True):
        chosen = [case for case in cases() if project_of(case["id"]) in fold]
        checks += whole_chat_checks(chosen, ["--ratio", ratio], held_out_command(folder))
    return {name: round(share, 3) for name, share in sorted(shares(checks).items())}


def ablate(examples: list[np.ndarray]) -> None:
    """By how many points each signal raises the share of the editors' grades in a held-out project's best fifth."""
    full = ranking_score(examples, list(SIGNALS))
    print(f"{'all signals':28}{full:.2f}")
    for name in SIGNALS:
        others = [other for other in SIGNALS if other != name]
        print(f"{name:28}{full - ranking_score(examples, others):+.2f}", flush=True)


def ranking_score(examples: list[np.ndarray], names: list[str]) -> float:
    """Boosted trees stand in for the network: they rank as well, and are fitted many times sooner."""
    columns = [place for place, name in enumerate(SIGNALS) if name in names]
    kept = total = 0.0
    for place, own in enumerate(examples):
        others = np.vstack(examples[:place] + examples[place + 1 :])
        trees = HistGradientBoostingRegressor(max_leaf_nodes=20, min_samples_leaf=40, early_stopping=False)
        best = np.argsort(-trees.fit(others[:, columns], others[:, -1]).predict(own[:, columns]))[: len(own) // 5]
        kept, total = kept + own[best, -1].sum(), total + own[:, -1].sum()
    return 100 * kept / total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ablate", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave each fold's tables there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = [(options.keep or Path(scratch)) / str(place) for place in range(len(FOLDS))]
        for folder, fold in zip(folders, FOLDS, strict=True):
            fit_words(folder, fold)
        examples = list(map(examples_of, folders, FOLDS))
        if options.ablate:
            return ablate([worth for _, worth in examples])
        fit_words(FOLDER, ())
        fit_signals(FOLDER, examples)
        fit_folds(folders, examples)
        for ratio in ("0.4", "0.2"):
            print(f"Held out, at {ratio}:", held_out_scores(folders, ratio))
    return None


if __name__ == "__main__":
    main()
