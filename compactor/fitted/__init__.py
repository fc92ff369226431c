"""The fitted weights, which are data. The scripts in `training/` write them."""

from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]
Ints = NDArray[np.int64]

FOLDER = Path(__file__).parent


class Table(NamedTuple):
    rows: dict[str, int]
    # One more row, of zeros, stands at -1 for any name that the table lacks.
    weights: Floats


@cache
def read_table(name: str, *, are_whole: bool = False) -> Table:
    """Each line of the file is a name, a tab and some numbers. Those that `are_whole` are read much faster."""
    cells = (FOLDER / f"{name}.tsv").read_text(encoding="utf-8").replace("\n", "\t").split("\t")[:-1]
    weights = np.loadtxt(cells[1::2], np.int16 if are_whole else float, ndmin=2)
    rows = dict(zip(cells[::2], count()))
    return Table(rows, np.vstack([weights, np.zeros(weights.shape[1])]))


@cache
def read_array(name: str) -> Floats:
    """A table too big to read whole for the few rows that a chat needs."""
    return np.asarray(np.load(FOLDER / f"{name}.npy", mmap_mode="r"))
