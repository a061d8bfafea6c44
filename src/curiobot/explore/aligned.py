"""Tables whose rows start on cache lines, so that no vector load or store straddles two."""

import numpy as np
from numpy.typing import DTypeLike

LINE = 64  # bytes


def aligned_zeros(rows: int, columns: int, dtype: DTypeLike) -> np.ndarray:
    """Zeros, with more than `columns` to a row: an odd count of lines, to spread over the cache."""
    size = np.dtype(dtype).itemsize
    length = (columns * size // LINE + 1 | 1) * LINE
    memory = np.zeros(rows * length + LINE, np.uint8)
    return memory[-memory.ctypes.data % LINE :][: rows * length].view(dtype).reshape(rows, -1)
