"""What the gates of both stacks share: the learning switch, and noticing a gap."""

import math
from typing import ClassVar

from curiobot.core.errors import InputError
from curiobot.core.state import Stateful


def finite(name: str, value: float) -> float:
    """`value` as a float, or an error that names it."""
    try:
        if math.isfinite(value):
            return float(value)
    except TypeError:
        pass
    raise InputError(f"{name} must be a finite number, not {value!r}")


class Gate(Stateful):
    """The first stage. All that follows is a pure function of what it lets through."""

    remembers: ClassVar[tuple[str, ...]] = ("interrupted", "stamp")

    def __init__(self) -> None:
        self.learning = True
        self.interrupted = True  # nothing came before the first frame
        self.stamp = 0.0

    def interrupt(self) -> None:
        self.interrupted = True

    def admit(self, stamp: float | None) -> bool:
        """Take a frame's time in seconds, and say whether a gap lies between it and the last."""
        gap, self.interrupted = self.interrupted, False
        if stamp is not None:
            gap |= stamp < self.stamp  # time runs backwards when a bag loops
            self.stamp = stamp
        return gap
