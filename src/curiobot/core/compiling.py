"""What the inner loops share, which Numba compiles."""

import numpy as np
from numba import njit

compiled = njit(cache=True, error_model="numpy")
ZERO: int = np.int64(0)  # type: ignore[assignment]  # a literal 0 would compile the callee again


@compiled
def span(start: int, stop: int) -> range:
    """`range`, unsigned, which spares each index the test for being negative."""
    return range(np.uint64(start), np.uint64(stop))


@compiled
def warm_up() -> None:
    """A process's first compiled call sets Numba up, which takes as long as ten camera frames."""
