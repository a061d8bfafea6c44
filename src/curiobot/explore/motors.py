"""The motors M(t): which colour to attend to, and how far to turn."""

import math
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from curiobot.core.clock import nanoseconds
from curiobot.explore.settings import ExploreSettings

Action = NDArray[np.float32]  # M(t) = (channel focus, rotation), each from 0 to 1


class Turn(NamedTuple):
    """A turn on the spot."""

    rate: float  # rad/s, left positive
    duration: float  # s


class Motors:
    """The two motor values and their equal bins: one bin for each colour, and for each turn."""

    def __init__(self, settings: ExploreSettings, extra_channels: int = 0) -> None:
        self.bins = len(settings.blobs.names) + extra_channels, settings.motors.turn_bins
        self.binned = settings.motors.binned
        self.space: spaces.Space[Any] = (
            spaces.MultiDiscrete(list(self.bins)) if self.binned else spaces.Box(0.0, 1.0, (2,))
        )
        duration = nanoseconds(settings.base.duration) / 1e9  # as ROS carries it
        hardest, last = math.radians(settings.base.max_turn) / duration, self.bins[1] - 1
        self.turns = [Turn(hardest * (1 - 2 * i / last), duration) for i in range(last + 1)]

    def values(self, choice: Any) -> Action:
        """The motor values for a member of `space`. A bin stands for its middle."""
        return np.asarray((np.add(choice, 0.5) / self.bins) if self.binned else choice, np.float32)

    def choice(self, values: Action) -> Any:
        """The member of `space` that gives these motor values."""
        return np.array(self.bins_of(values)) if self.binned else values

    def bins_of(self, values: Action) -> tuple[int, int]:
        """The colour in focus, and the turn counted from hard left."""
        (focus, rotation), (colours, turns) = values.tolist(), self.bins
        return min(int(focus * colours), colours - 1), min(int(rotation * turns), turns - 1)
