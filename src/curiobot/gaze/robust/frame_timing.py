"""The gate for a real head, whose frames lag its joints and whose turns take time."""

import math

import cv2
import numpy as np

from curiobot.core.arrays import Floats, Rgb
from curiobot.core.compiling import in_place_nogil
from curiobot.core.gate import Gate
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import TICK, Cue, View

THUMBNAIL = (24, 32, 3)
ON_TARGET = math.radians(1.5)
PATIENCE = 6  # ticks after which a head that stands is taken to be as near as it gets
DEAD_TIME = 12.0  # ticks that a head is expected to take to start, until it has been seen to
LATE = 2  # ticks to wait for a picture that is later than usual
BRISK = math.radians(2)  # a step's turn that shows in any picture
ERRATIC = 0.12  # share of turns that show late, from which it waits a tick longer after each
SILENCE = 15  # ticks without a frame that make a gap


class FrameClock(Stateful):
    """Measures the time between frames in ticks. Without stamps, each step is one."""

    remembers = ("period",)

    def __init__(self) -> None:
        self.period = 0.0  # s, the usual one; zero until it is known

    @property
    def tick(self) -> float:
        return max(round(self.period, 3), TICK)

    def step(self, interval: float) -> float:
        if interval <= 0:
            return 1.0
        usual = self.period or min(interval, TICK)
        self.period = usual + 0.2 * (min(interval, 2 * usual) - usual)
        return round(interval / self.tick * 1024) / 1024  # so that sums of them are exact


class LatencyEstimator(Stateful):
    """How many frames the picture lags the joints: the lag at which their changes correlate."""

    remembers = ("poses", "speeds", "match", "usual", "frames", "age", "last", "tardy")

    def __init__(self, most: int) -> None:
        self.poses = np.zeros((most + 1, 2))  # newest first
        self.speeds = np.zeros(most + 1)  # rad a step
        self.match = np.zeros(most + 1)
        self.usual = 0.0  # change of the picture
        self.frames = 0
        self.age = 0  # steps since the head first turned
        self.last = 0.0  # change of the picture in the last step
        self.tardy = 0.0  # share of turns that the picture followed later than is usual

    @property
    def known(self) -> bool:
        """Whether the picture has been seen to follow a turn, or has had the time to."""
        followed = self.age > self.match.argmax() + 2 and self.match.max() > 2 * self.usual
        return bool(followed or self.age > len(self.match))

    def restart(self, joints: Pose) -> None:
        self.poses[:], self.speeds[:] = joints, 0

    def step(self, joints: Pose, change: float) -> int:
        lag, turning = _correlate(self.poses, self.speeds, self.match, *joints, change - self.usual)
        self.age += self.age > 0 or turning
        speed, *earlier = self.speeds[lag : lag + 2].tolist()
        if earlier and speed > BRISK > 10 * earlier[0] and self.known:  # a turn should show now
            self.tardy += 0.15 * ((change < 2 * self.last) - self.tardy)
        self.last = change
        self.frames += 1
        self.usual += max(1 / self.frames, 0.02) * (change - self.usual)
        return lag


@in_place_nogil
def _correlate(
    poses: Floats, speeds: Floats, match: Floats, pan: float, tilt: float, change: float
) -> tuple[int, bool]:
    """Take one more pose. Returns the lag that matches best, and whether the head is turning."""
    speed = math.hypot(pan - poses[0, 0], tilt - poses[0, 1])
    for i in range(len(speeds) - 1, 0, -1):
        poses[i, 0], poses[i, 1], speeds[i] = poses[i - 1, 0], poses[i - 1, 1], speeds[i - 1]
    poses[0, 0], poses[0, 1], speeds[0] = pan, tilt, speed
    best = 0
    for i in range(len(speeds)):
        # A picture changes little more for a large turn than for one of a degree.
        turning = speeds[i] / (speeds[i] + math.radians(1))
        match[i] += change * turning - 0.005 * match[i] * (abs(match[i]) > 1e-9)
        best = i if match[i] > match[best] else best
    return best, speed > 0


class TimingGate(Gate):
    """Gives a frame the pose at which it was taken, and calls it moved until the picture rests."""

    remembers = (
        *Gate.remembers,
        *("clock", "lag", "last", "before", "start", "goal", "waited", "late", "request"),
        *("dead_time", "started"),
    )

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        super().__init__()
        head = settings.head
        self.still, self.resting = math.radians(head.still), math.radians(head.steady)
        self.clock, self.lag = FrameClock(), LatencyEstimator(head.max_latency)
        # Thumbnails of the last frame, and of the last one before the saccade that is under way.
        self.last: np.ndarray = np.zeros(THUMBNAIL, np.uint8)
        self.before = self.last
        self.start, self.goal = np.zeros(2), np.zeros(2)
        self.waited = -1.0  # ticks since the saccade was asked for; -1 once it has landed
        self.late, self.dead_time, self.started = 0, DEAD_TIME, True
        self.request = np.zeros(3)  # whether an effect is asked for, and its pan and tilt

    def recall(self, effect: Pose) -> None:
        """Ask, with the next frame, for the skill whose effect lies at `effect`."""
        self.request = np.array([1.0, *effect])

    def step(self, image: Rgb, joints: Pose, stamp: float | None) -> tuple[Rgb, View, Cue]:
        small = cv2.resize(image, THUMBNAIL[1::-1], interpolation=cv2.INTER_NEAREST)
        earlier, gap = self.stamp, self.admit(stamp)
        ticks = 1.0 if gap else self.clock.step(self.stamp - earlier)
        if gap := gap or ticks > SILENCE:
            ticks = 1.0
            self.lag.restart(joints)
            self.last = small
        change, self.last = cv2.norm(small, self.last, cv2.NORM_L1), small
        latency = self.lag.step(joints, change)
        pose, speed = self.lag.poses[latency].tolist(), self.lag.speeds.item(latency)
        if not self.started and self.waited >= 0 and math.dist(joints, self.start) > ON_TARGET / 2:
            # A network camera may obey a second late. Its slowest starts count most.
            self.started, self.dead_time = True, max(self.waited, self.dead_time / 1.25)
        if self.waited >= 0 and self._landed(pose, speed, latency * ticks, change, ticks):
            # A picture that a turn leaves exactly as it was comes from a camera that has hung.
            turned = math.dist(pose, self.start.tolist()) > 2 * ON_TARGET
            self.waited, gap = -1.0, gap or (turned and np.array_equal(small, self.before))
        elif self.waited >= 0:
            self.waited += ticks
        moved = self.waited >= 0 or speed > self.resting
        asked, pan, tilt = self.request.tolist()
        self.request.fill(0)
        view = View(self.stamp, pose[0], pose[1], moved, gap, self.learning)
        return image, view, Cue(self.clock.tick, ticks, latency, bool(asked), pan, tilt)

    def _landed(
        self, pose: list[float], speed: float, latency: float, change: float, ticks: float
    ) -> bool:
        there = math.dist(pose, self.goal.tolist()) < ON_TARGET and speed <= self.resting
        stopped = self.waited >= latency + self.dead_time + PATIENCE and speed <= self.still
        if not (there or stopped) or (self.lag.age and not self.lag.known):
            return False
        # The joints say so. The picture agrees once most of its change is behind it.
        self.late += 1  # fast frames, and those of an erratic camera, may be several out
        if (late := self.late * min(ticks, 1)) < 0.6 + (self.lag.tardy > ERRATIC):
            return False
        return late > LATE or change < 0.7 * cv2.norm(self.last, self.before, cv2.NORM_L1)

    def feedback(self, target: Pose | None) -> None:
        if target is not None:
            self.start, self.goal = self.lag.poses[0].copy(), np.array(target)
            self.before, self.waited, self.late = self.last, 0.0, 0
            self.started = False
