"""sensor_msgs/JointState messages as the pose of a pan-tilt head at any recent time."""

import math
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Sequence

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.geometry import Pose
from curiobot.sensing.stamps import SECOND, Stamps

KEPT = 20 * SECOND
RESTART = SECOND  # stamps that go back this far are a new start, and not just out of order
LISTED = 20  # names of other joints
# No joint goes this far out and back within three readings and this time. Two publishers do.
SPIKE, SPIKE_TIME = math.radians(2), SECOND // 4
CLASH = 3 * SECOND  # two spikes within this time are a clash


class Joint:
    """One joint's recent angles, from -π to π. `problem` says why they cannot be used."""

    def __init__(self, name: str, bound: float, sign: int) -> None:
        self.name, self._bound, self._sign = name, bound, sign
        self.problem = ""
        self.stamps = Stamps()
        self.delay = 0  # ns from the newest reading's time to its arrival
        self.times: list[int] = []
        self._angles: list[float] = []
        self._latest: deque[tuple[int, float]] = deque(maxlen=3)  # by arrival
        self._spikes: deque[tuple[int, float, float]] = deque(maxlen=2)

    def add(self, stamp: int | None, arrival: int, position: float) -> None:
        if problem := self._impossible(position):
            self.problem = problem
            return
        angle = self._sign * math.remainder(position, math.tau)
        self.problem = self._clash(arrival, angle)
        time = self.stamps.time(stamp, arrival)
        if self.times and time < self.times[-1]:
            if time > self.times[-1] - RESTART:
                return
            self.times, self._angles = [], []
        self.delay = arrival - time
        self.times.append(time)
        self._angles.append(angle)
        if self.times[0] < time - 2 * KEPT:
            old = bisect_left(self.times, time - KEPT)
            del self.times[:old], self._angles[:old]

    def _impossible(self, position: float) -> str:
        if not math.isfinite(position):
            cause = "has its controller started?"
        elif abs(position) > 360:
            cause = "it must be in radians, and not in an encoder's counts"
        elif abs(position) > math.tau + 0.1:
            cause = "it must be in radians, and looks like degrees"
        elif abs(math.remainder(position, math.tau)) > self._bound:
            cause = (
                "it must be in radians and not degrees, with 0 straight ahead. If it is, bring "
                "the head nearer to its limits, or raise them"
            )
        else:
            return ""
        return f"the joint states put {self.name} at {position:.4g}, which is impossible: {cause}"

    def _clash(self, arrival: int, angle: float) -> str:
        self._latest.append((arrival, angle))
        if len(self._latest) == 3:
            (began, before), (_, between), _ = self._latest
            out, back = (abs(math.remainder(x - before, math.tau)) for x in (between, angle))
            if out > SPIKE and back < out / 4 and 0 <= arrival - began < SPIKE_TIME:
                self._spikes.append((arrival, before, between))
        if len(self._spikes) < 2 or not 0 <= arrival - self._spikes[0][0] < CLASH:
            return ""
        low, high = sorted(self._spikes[0][1:])
        return (
            f"the joint states disagree: {self.name} jumps between {low:.2f} and {high:.2f} rad, "
            "as if it had two publishers. Stop the other, which is often joint_state_publisher"
        )

    def at(self, time: int, reach: int) -> float | None:
        """Interpolated between the readings within `reach` of `time`, if any are."""
        after = bisect_left(self.times, time)
        near = [
            (self.times[i], self._angles[i])
            for i in (after - 1, after)
            if 0 <= i < len(self.times) and abs(self.times[i] - time) <= reach
        ]
        if not near or self.problem:
            return None
        (start, first), (end, last) = near[0], near[-1]
        if end in (start, time):
            return last
        turn = math.remainder(last - first, math.tau)
        return math.remainder(first + (time - start) / (end - start) * turn, math.tau)

    def over(self, times: np.ndarray) -> Floats:
        """Its unwrapped angle at many times. Beyond its readings it stands still."""
        first = max(bisect_right(self.times, int(times.min())) - 1, 0)
        known = np.array(self.times[first:]) - self.times[-1]
        return np.interp(times - self.times[-1], known, np.unwrap(self._angles[first:]))


class HeadJoints:
    """Pan and tilt, found by name in whichever messages hold them.

    No reading of theirs can lie further from straight ahead than `bounds`, in radians.
    """

    def __init__(
        self,
        names: Sequence[str],
        bounds: Sequence[float] = (math.pi, math.pi),
        signs: Sequence[int] = (1, 1),
    ) -> None:
        self.joints = [Joint(*joint) for joint in zip(names, bounds, signs, strict=True)]
        self._named: set[str] = set()

    def add(
        self, stamp: int | None, arrival: int, names: Sequence[str], positions: Sequence[float]
    ) -> None:
        if not self.known and len(self._named) < LISTED:
            self._named.update(names[:LISTED])
        for joint in self.joints:
            if joint.name not in names:
                continue
            if len(positions) == len(names):
                joint.add(stamp, arrival, float(positions[names.index(joint.name)]))
            elif len(positions) or not joint.times:  # a message may hold only velocities
                joint.problem = (
                    f"the joint states have {len(names)} names and {len(positions)} positions"
                )

    @property
    def known(self) -> bool:
        return all(joint.times for joint in self.joints)

    @property
    def delay(self) -> int:
        """The receiver's clock less the joints' own."""
        return min(joint.delay for joint in self.joints)

    @property
    def newest(self) -> int:
        """After this time the pose is a guess, which would miss the start of a turn."""
        return min(joint.times[-1] for joint in self.joints)

    def at(self, time: int, reach: int) -> Pose | None:
        pan, tilt = (joint.at(time, reach) for joint in self.joints)
        return None if pan is None or tilt is None else Pose(pan, tilt)

    @property
    def problem(self) -> str:
        """Why their readings cannot be used."""
        return next((joint.problem for joint in self.joints if joint.problem), "")

    @property
    def missing(self) -> str:
        """Says which of them no message has named."""
        names = [joint.name for joint in self.joints if not (joint.times or joint.problem)]
        if not names:
            return ""
        seen = f" (they name {ascii(sorted(self._named))[1:-1]:.300})" * bool(self._named)
        return f"no joint states name {' or '.join(names)}{seen}"
