"""What a process of ours asks of the allocator and the garbage collector."""

import ctypes
import gc
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # mallopt(3)


def keep_freed_frames() -> None:
    """glibc hands each one back to the kernel, and faulting it in again is a quarter of a step."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 32 << 20)
        mallopt(M_TRIM_THRESHOLD, 64 << 20)


def collect_rarely() -> None:
    """A full collection walks every imported library, which stops the process for 0.1 s."""
    gc.set_threshold(5000, 10, 100)
