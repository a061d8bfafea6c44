"""Temporary files and shared memory, which the next run reclaims if a process is killed.

A process keeps them in, or lists them in, a folder on which it holds a lock. The kernel frees that
lock however the process ends, so a marked folder whose lock is free is both ours and dead.
"""

import atexit
import fcntl
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

SHARED_MEMORY = Path("/dev/shm")
_PREFIX = "curiobot-"
_LIST = "curiobot-leftovers"  # marks the folder, and names lock files that lie beside it
# Fast DDS holds a lock file for each segment and port, which has their name and a suffix.
_DDS_LOCK = re.compile(r"(fast(?:rtps|dds)_\w+)_[es]l")


@cache
def scratch_folder() -> Path:
    """This process's own, until it ends."""
    return _claim(Path(tempfile.gettempdir()))


def keep_temporary_files() -> None:
    """From now on they go in the scratch folder. Dead processes' are removed."""
    with suppress(OSError):  # a run that needs no temporary file needs no such folder
        reclaim(SHARED_MEMORY)
        tempfile.tempdir = str(scratch_folder())


def list_shared_memory() -> None:
    """Note the Fast DDS segments and ports that this process has now."""
    with suppress(OSError):
        held = [Path(os.path.realpath(link)) for link in Path("/proc/self/fd").iterdir()]
        if locks := [at.name for at in held if at.parent == SHARED_MEMORY]:
            (_shared_folder() / _LIST).write_text("\n".join(filter(_DDS_LOCK.fullmatch, locks)))


@cache
def _shared_folder() -> Path:
    return _claim(SHARED_MEMORY)


def _claim(parent: Path) -> Path:
    reclaim(parent)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)).absolute()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)  # and it is never closed
    (folder / _LIST).touch()
    return folder


def reclaim(parent: Path) -> None:
    """Remove what this user's dead curiobot processes left in `parent`."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError, ValueError), _abandoned(folder):
            for name in (folder / _LIST).read_text().split():
                if lock := _DDS_LOCK.fullmatch(name):
                    with suppress(OSError), _abandoned(parent / name):  # a port may be in use again
                        for each in lock[1], f"sem.{lock[1]}_mutex", name:
                            (parent / each).unlink(missing_ok=True)
            shutil.rmtree(folder)


@contextmanager
def _abandoned(path: Path) -> Iterator[None]:
    """Holds its lock. It is an OSError if a process has that, or if it is another user's."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        if os.fstat(descriptor).st_uid != os.getuid():
            raise PermissionError(path)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
