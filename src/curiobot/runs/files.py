"""The files of a run folder: their names, writing one whole, and the room left for them."""

import errno
import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from curiobot.core.checkpoint import replacing

PARAMS, SCENE, STEPS = "params.yaml", "scene.yaml", "steps.csv"
CHECKPOINT, SUMMARY, REPORT = "checkpoint.npz", "summary.json", "report.html"
WEIGHTS = "weights.npz"  # a copy of the checkpoint that the run started from
FOR_THE_END = 1_000_000  # bytes for the summary, the report, a bag's index and the log's last rows


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def write_json(path: Path, values: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(values, indent=2, default=lambda value: value.tolist()) + "\n")


def room(folder: Path) -> int:
    """The bytes that a run may still write. Its next checkpoint may be twice its last."""
    free = shutil.disk_usage(folder).free - FOR_THE_END
    with suppress(FileNotFoundError):
        free -= 2 * (folder / CHECKPOINT).stat().st_size
    return free


def no_room(folder: Path) -> str:
    return (
        f"{os.strerror(errno.ENOSPC)} for more steps in {folder}, so the run has stopped while it "
        "could still be saved"
    )


def in_units(size: float) -> str:
    unit, scale = ("GB", 1e9) if size >= 1e9 else ("MB", 1e6) if size >= 1e6 else ("kB", 1e3)
    return f"{max(size, 0) / scale:.1f} {unit}"
