"""The head's recent poses, from which a frame gets the one at its own time."""

from bisect import bisect_left
from collections import deque

from curiobot.core.camera import Pose

KEPT = 2048  # two seconds of a 1 kHz joint state broadcaster


class Track:
    def __init__(self) -> None:
        self._stamps: deque[int] = deque(maxlen=KEPT)
        self._poses: deque[Pose] = deque(maxlen=KEPT)

    def add(self, stamp: int, pose: Pose) -> None:
        if self._stamps and stamp < self._stamps[-1]:  # time runs backwards when a bag loops
            self._stamps.clear()
            self._poses.clear()
        self._stamps.append(stamp)
        self._poses.append(pose)

    def has_passed(self, stamp: int) -> bool:
        """Until then the pose at `stamp` is a guess, which would miss the start of a turn."""
        return bool(self._stamps) and self._stamps[-1] >= stamp

    def at(self, stamp: int, reach: int) -> Pose | None:
        """Interpolated between the readings within `reach` of `stamp` (both ns), if any are."""
        after = bisect_left(self._stamps, stamp)
        near = [
            (self._stamps[i], self._poses[i])
            for i in (after - 1, after)
            if 0 <= i < len(self._stamps) and abs(self._stamps[i] - stamp) <= reach
        ]
        if not near:
            return None
        (start, first), (end, last) = near[0], near[-1]
        if end in (start, stamp):
            return last
        share = (stamp - start) / (end - start)
        return Pose(*(a + share * (b - a) for a, b in zip(first, last, strict=True)))
