"""Write fitted weights where the package reads them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from compactor import fitted


def use_folder(folder: Path) -> None:
    """Read and write the tables there from now on."""
    folder.mkdir(parents=True, exist_ok=True)
    fitted.FOLDER = folder
    fitted.read_array.cache_clear()
    fitted.read_table.cache_clear()


def write_table(name: str, rows: Mapping[str, Iterable[float]]) -> None:
    lines = (f"{row}\t{' '.join(f'{weight + 0:g}' for weight in weights)}\n" for row, weights in rows.items())
    (fitted.FOLDER / f"{name}.tsv").write_text("".join(lines), encoding="utf-8")
    fitted.read_table.cache_clear()


def write_array(name: str, array: np.ndarray) -> None:
    fitted.read_array.cache_clear()
    np.save(fitted.FOLDER / f"{name}.npy", array)
