"""Room on the disk, of which a run leaves enough to end saved."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

from curiobot.runs.files import CHECKPOINT

FOR_THE_END = 1_000_000  # bytes for the summary, the report, a bag's index and the log's last rows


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
