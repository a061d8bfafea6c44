"""What the inner loops share, which Numba compiles."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache


class _OptionalCache(FunctionCache):
    """A cache that is damaged, or cannot be written, only costs the time to compile."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Numba can raise anything on a file that is cut short
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def njit(cache: bool = False, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, whose own cache ends the program when its folder or a file of it is bad."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(**options)(function)
        if cache:
            with suppress(RuntimeError):  # no folder can be written
                dispatcher._cache = _OptionalCache(function)
        return dispatcher

    return decorate


compiled = njit(cache=True, error_model="numpy")
ZERO: int = np.int64(0)  # type: ignore[assignment]  # a literal 0 would compile the callee again


@compiled
def span(start: int, stop: int) -> range:
    """`range`, unsigned, which spares each index the test for being negative."""
    return range(np.uint64(start), np.uint64(stop))


@compiled
def warm_up() -> None:
    """A process's first compiled call sets Numba up, which takes as long as ten camera frames."""
