"""A run's log: one row of numbers for each step."""

import hashlib
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.errors import InputError, reading

Log = Mapping[str, Floats]  # by column


class ActionDigest:
    """SHA-256 of the actions in order, each as little-endian float64 values."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, action: Sequence[float]) -> None:
        self._hash.update(struct.pack(f"<{len(action)}d", *action))

    def add_log(self, log: Log, columns: Sequence[str]) -> None:
        self._hash.update(np.column_stack([log[name] for name in columns]).astype("<f8").tobytes())

    def __str__(self) -> str:
        return self._hash.hexdigest()


def csv_line(row: Sequence[float]) -> str:
    """The shortest text that reads back as the same numbers."""
    return ",".join([repr(float(value)).removesuffix(".0") for value in row]) + "\n"


def as_log(columns: Sequence[str], rows: Any) -> Log:
    return dict(zip(columns, np.asarray(rows, float).reshape(-1, len(columns)).T, strict=True))


def logged_steps(path: Path) -> int:
    """The whole rows of a steps.csv. A run that was killed may have left half of one more."""
    with reading(path), path.open("rb") as file:
        return max(sum(line.endswith(b"\n") for line in file) - 1, 0)


def read_log(path: Path, steps: int | None = None) -> Log:
    """The first `steps` rows of a steps.csv, or all of them."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            columns = file.readline().strip().split(",")
            return as_log(columns, np.loadtxt(file, delimiter=",", max_rows=steps, ndmin=2))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path} is not a run's log: {error}") from None
