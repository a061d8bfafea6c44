"""How a process that is one link of a chain should share the cores."""

import os
from contextlib import suppress
from pathlib import Path


def schedule_as_batch() -> None:
    """Otherwise a thread that a message wakes interrupts the link that is still sending."""
    for thread in Path("/proc/self/task").glob("*"):  # there are none but on Linux
        with suppress(OSError):
            if os.sched_getscheduler(int(thread.name)) == os.SCHED_OTHER:
                os.sched_setscheduler(int(thread.name), os.SCHED_BATCH, os.sched_param(0))
