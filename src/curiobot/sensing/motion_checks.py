"""A live robot's checks of its own motion: do its joints and its picture follow its commands?

Each has a `fault`, which names the cause and the mend, and is empty while all seems well.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from curiobot.core.arrays import Floats, Rgb
from curiobot.core.geometry import Pose
from curiobot.sensing.picture_motion import Sketch, judge, sketch
from curiobot.sensing.stamps import SECOND

OFF_TARGET, PROGRESS, AT_REST = (math.radians(degrees) for degrees in (4, 0.5, 0.5))
LEAST_TURN, MOST_TURN, MOST_ROLL = (math.radians(degrees) for degrees in (5, 32, 6))
PROBE = math.radians(6)
LONG_REST = 3 * SECOND // 2  # the picture has then caught up, whatever its latency
CHANGED = 5  # grey levels, on average
USUAL_VIEW = math.radians(55)  # of a base's camera, whose field of view the explorer is not told

STILL, LATE = "still", "late"
# What each value of live.picture does to a shift (right, down) of the picture.
MOUNTINGS = {
    "upright": np.array([[1, 0], [0, 1]]),
    "upside_down": np.array([[-1, 0], [0, -1]]),
    "mirrored": np.array([[-1, 0], [0, 1]]),
    "flipped": np.array([[1, 0], [0, -1]]),
    "clockwise": np.array([[0, -1], [1, 0]]),
    "anticlockwise": np.array([[0, 1], [-1, 0]]),
}


class JointCheck:
    """A joint fails once it has spent `patience` ns far from its target, and getting no nearer."""

    def __init__(self, name: str, patience: int) -> None:
        self._name, self._patience = name, patience
        self._target: float | None = None
        self._angle, self._nearest = 0.0, math.inf
        self._range = math.inf, -math.inf  # that it has been seen to cover
        self._stalled = 0
        self._probe: float | None = None

    def aim(self, target: float) -> None:
        self._target, self._nearest = target, abs(target - self._angle)

    def see(self, angle: float, elapsed: int) -> None:
        self._angle = angle
        self._range = low, high = min(self._range[0], angle), max(self._range[1], angle)
        if self._probe is not None and abs(angle - self._probe) < 2 * PROGRESS:
            self._target, self._stalled = None, 0  # it moves, so it had met the end of its range
        if self._target is None:
            self._probe = None
            return
        distance = abs(self._target - angle)
        # A joint may have less range than it is asked for.
        outward = high - angle if self._target > angle else angle - low
        at_its_end = outward < 2 * PROGRESS and high - low > OFF_TARGET
        if distance < self._nearest - PROGRESS:
            self._nearest = distance
            self._stalled = max(self._stalled - SECOND // 2, 0) if distance > OFF_TARGET else 0
        elif distance > OFF_TARGET and not at_its_end:
            self._stalled = min(self._stalled + elapsed, self._patience)
        if not self.fault:
            self._probe = None
        elif self._probe is None:
            self._probe = angle - math.copysign(PROBE, self._target - angle)

    @property
    def probe(self) -> float:
        """Where to send it to learn whether it moves: after a fault, a little the other way."""
        return self._angle if self._probe is None else self._probe

    @property
    def fault(self) -> str:
        if self._target is None or self._stalled < self._patience:
            return ""
        return (
            f"the head does not follow its targets: {self._name} is at "
            f"{math.degrees(self._angle):.0f}° and was sent to {math.degrees(self._target):.0f}°. "
            "Check that its controller is active, its motors have power and nothing blocks it"
        )


class PictureCheck:
    """Keeps a tally of the turns that a still or a turned camera explains, and ours does not.

    `enough` of them are a fault, or twice as many where the picture has been seen to be right.
    A turn with nothing in view counts neither way.
    """

    def __init__(self, mounting: str, mover: str, enough: float) -> None:
        self._mover, self._enough = mover, enough
        rivals = {name: MOUNTINGS[mounting].T @ matrix for name, matrix in MOUNTINGS.items()}
        self._shifts = {mounting: rivals.pop(mounting), STILL: np.zeros((2, 2)), **rivals}
        self._tally = dict.fromkeys([STILL, LATE, *rivals], 0.0)
        self._disproved: set[str] = set()
        self._last: Sketch | None = None
        self._identical = False
        self.retries = 0  # since all was well

    def compare(
        self, before: Sketch, after: Sketch, shift: Floats, late: Floats | None = None
    ) -> bool:
        """Says whether the picture stood still. `shift` is expected; `late` is the one before."""
        if (size := np.hypot(*shift)) < LEAST_TURN:
            return False
        near = size <= MOST_TURN  # after a larger turn, only a still picture can be told
        shift = shift * min(MOST_TURN / size, 1)
        shifts = {name: matrix @ shift for name, matrix in self._shifts.items()}
        verdicts = judge(before, after, shifts if late is None else shifts | {LATE: late})
        self._last, self._identical = after, after.repeats(before)
        if self._identical and after.grainy:
            verdicts = dict.fromkeys(verdicts, -1) | {STILL: 1}
        ours = next(iter(verdicts.values()))
        for name, tally in self._tally.items():
            theirs = verdicts.get(name, 0) if near or name == STILL else 0
            if theirs < 0 < ours:
                self._tally[name] = 0.0
                self._disproved.add(name)
            elif theirs < 0:
                self._tally[name] = max(tally - 0.5, 0.0)
            elif ours < 0 and (theirs or (tally and near and name in verdicts)):
                self._tally[name] = tally + (theirs or 0.5)
        if not any(self._tally.values()):
            self.retries = 0
        return ours < 0 < verdicts[STILL]

    @property
    def _suspects(self) -> list[str]:
        tally = self._tally
        found = [n for n in tally if tally[n] >= self._enough * (1 + (n in self._disproved))]
        return sorted(found, key=lambda name: -tally[name])

    def watch(self, now: Sketch) -> None:
        """During a fault. If the view changes, it may be mended, so the next turn is to decide."""
        if not (last := self._last) or not self._suspects or now.repeats(last):
            return
        alike = now.pixels.shape == last.pixels.shape and not self._identical
        if alike and cv2.absdiff(now.pixels, last.pixels).mean() < CHANGED:
            return
        self.retries += 1
        for name in self._suspects:
            self._tally[name] = self._enough * (1 + (name in self._disproved)) - 0.5

    @property
    def fault(self) -> str:
        if not (suspects := self._suspects):
            return ""
        mover, stuck = self._mover, f"that the {self._mover} really moves, with the camera on it"
        if suspects[0] == LATE:
            return (
                "the picture is late: it shows each turn only after the next. Start again with "
                "a live.settling that is longer than the camera's delay"
            )
        if suspects[0] != STILL:
            mends = " or ".join(f"live.picture={name}" for name in suspects if name in MOUNTINGS)
            mends += ", or with live.pan_reversed or live.tilt_reversed" * (mover == "head")
            return (
                f"the picture moves against the {mover}'s turns, as if the camera were upside "
                f"down, on its side or mirrored, or an axis reversed. Start again with {mends}"
            )
        if self._identical:
            return (
                f"the picture is frozen: it stays exactly the same when the {mover} is told to "
                f"turn. Restart the camera's driver, or check {stuck}"
            )
        return (
            f"the view does not move when the {mover} is told to turn. Check {stuck}. "
            "The run goes on when the view changes"
        )


class HeadCheck:
    """`names` are the joints'."""

    def __init__(self, names: Sequence[str], patience: int, mounting: str) -> None:
        self._joints = [JointCheck(name, patience) for name in names]
        self.picture = PictureCheck(mounting, "head", 1.5)
        self.fov = USUAL_VIEW, 0.75 * USUAL_VIEW  # rad; to be set once a frame has decided it
        self._now: tuple[int, Pose, Rgb] | None = None
        self._rests_since: int | None = None
        self._key: tuple[Pose, Sketch] | None = None  # the last view at rest

    def watch(self, pose: Pose, frame: Rgb) -> None:
        """During a fault, for a sign that it is mended."""
        for joint, angle in zip(self._joints, pose, strict=True):
            joint.see(angle, 0)
        self.picture.watch(sketch(frame, *self.fov))

    def see(self, time: int, pose: Pose, frame: Rgb, gap: bool) -> bool:
        """Says whether the frame cannot be the outcome of the last action."""
        then, was, _ = (time, None, None) if gap or self._now is None else self._now
        self._now = time, pose, frame
        for joint, angle in zip(self._joints, pose, strict=True):
            joint.see(angle, min(max(time - then, 0), SECOND))
        if was is None:
            self._key = None
        if was is None or math.dist(pose, was) > AT_REST:
            self._rests_since = None
        elif self._rests_since is None:
            self._rests_since = then
        elif then - self._rests_since < LONG_REST <= time - self._rests_since:
            self._compare()
        return False  # the gaze gate marks a frozen picture by itself

    def act(self, target: Pose | None) -> None:
        """A learner decides on a view that it takes to have settled, so that one is compared."""
        if target is not None:
            self._compare()
            for joint, angle in zip(self._joints, target, strict=True):
                joint.aim(angle)

    def _compare(self) -> None:
        if self._now is None or self._rests_since is None:
            return
        _, pose, frame = self._now
        last, self._key = self._key, (pose, sketch(frame, *self.fov))
        if last is None or abs((pose.pan - last[0].pan) * math.sin(pose.tilt)) > MOST_ROLL:
            return
        right, down, ahead = pose.optical_axes() @ last[0].direction()  # where the old centre is
        shift = np.array([math.atan2(right, ahead), math.atan2(down, math.hypot(right, ahead))])
        self.picture.compare(last[1], self._key[1], shift)

    @property
    def probe(self) -> Pose:
        return Pose(*(joint.probe for joint in self._joints))

    @property
    def fault(self) -> str:
        faults = (joint.fault for joint in self._joints)
        return next(filter(None, faults), self.picture.fault)


class BaseCheck:
    """A base tells nothing of its turns, so only the picture can."""

    def __init__(self, mounting: str) -> None:
        self.picture = PictureCheck(mounting, "base", 3)
        self._last: Sketch | None = None
        # Since that view: the turns, and those that a picture would show that is one turn late.
        self._turn = self._late = self._before = 0.0

    def watch(self, pose: Pose, frame: Rgb) -> None:
        self.picture.watch(self._sketch(frame))

    def _sketch(self, frame: Rgb) -> Sketch:
        height, width, _ = frame.shape
        fov_y = 2 * math.atan(math.tan(USUAL_VIEW / 2) * height / width)
        return sketch(frame, USUAL_VIEW, fov_y)

    def see(self, time: int, pose: Pose, frame: Rgb, gap: bool) -> bool:
        last, now = self._last, self._sketch(frame)
        fresh = gap or last is None or last.pixels.shape != now.pixels.shape
        if not fresh and abs(self._turn) < LEAST_TURN:  # small turns add up until they can be seen
            return False
        shift, late = np.array([self._turn, 0.0]), np.array([self._late, 0.0])
        self._last, self._turn, self._late = now, 0.0, 0.0
        return not fresh and last is not None and self.picture.compare(last, now, shift, late)

    def act(self, turn: float) -> None:
        """In radians to the left."""
        self._turn, self._late, self._before = self._turn + turn, self._late + self._before, turn

    @property
    def fault(self) -> str:
        return self.picture.fault


class FixedCameraCheck:
    """With no turn to go by, only a sensor's grain tells a frozen picture from a calm scene."""

    def __init__(self, patience: int) -> None:
        self._patience, self._since, self._lasted = patience, 0, 0
        self._last: Sketch | None = None

    def watch(self, pose: Pose, frame: Rgb) -> None:
        self.see(self._since + self._lasted, pose, frame, gap=False)

    def see(self, time: int, pose: Pose, frame: Rgb, gap: bool) -> bool:
        last, self._last = self._last, sketch(frame, USUAL_VIEW, USUAL_VIEW)
        if not (last and last.repeats(self._last) and last.grainy):
            self._since = time
        self._lasted = time - self._since
        return False

    @property
    def fault(self) -> str:
        if self._lasted < self._patience:
            return ""
        return "the picture is frozen: it stays exactly the same. Restart the camera's driver"
