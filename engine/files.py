"""The files of arrays that hold a network, or games of self-play."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def write_arrays(path: Path, **arrays: Any) -> None:
    """The file appears whole or not at all, so a full disk cannot spoil an earlier one."""
    unfinished = path.with_name(f"{path.name}.part")
    try:
        with unfinished.open("wb") as file:
            np.savez_compressed(file, **arrays)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """The arrays by name. There are none if the file is damaged, or of another kind."""
    with path.open("rb") as file:
        try:
            return dict(np.load(file))
        except Exception:  # zipfile, zlib and NumPy each raise several kinds, by what is damaged
            return {}
