"""The gate for a real head, whose frames lag its joints and whose turns take time."""

import math

import cv2
import numpy as np

from curiobot.core.arrays import Rgb
from curiobot.core.camera import Pose
from curiobot.core.gate import Gate
from curiobot.core.state import Stateful
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import Cue, View

THUMBNAIL = (30, 40, 3)
ON_TARGET = math.radians(1.5)
PATIENCE = 6  # steps for a head to start turning, after which it is taken to be as near as it gets
LATE_FRAMES = 2  # steps to wait for a picture that is later than usual


class Lag(Stateful):
    """How many frames the picture lags the joints: the lag at which their changes correlate."""

    remembers = ("poses", "speeds", "match", "usual", "age")

    def __init__(self, most: int) -> None:
        self.poses = np.zeros((most + 1, 2))  # newest first
        self.speeds = np.zeros(most + 1)  # rad a step
        self.match = np.zeros(most + 1)
        self.usual = 0.0  # change of the picture
        self.age = 0  # steps since the head first turned

    @property
    def known(self) -> bool:
        return self.age > len(self.match)

    def restart(self, joints: Pose) -> None:
        self.poses[:], self.speeds[:] = joints, 0

    def step(self, joints: Pose, change: float) -> int:
        speed = math.dist(joints, self.poses[0].tolist())
        self.poses[1:], self.speeds[1:] = self.poses[:-1], self.speeds[:-1]
        self.poses[0], self.speeds[0] = joints, speed
        self.age += self.age > 0 or speed > 0
        # A picture changes little more for a large turn than for one of a degree.
        turning = self.speeds / (self.speeds + math.radians(1))
        self.match += (change - self.usual) * turning - 0.005 * self.match
        self.usual += 0.02 * (change - self.usual)
        return int(self.match.argmax())


class SteadyGate(Gate):
    """Gives a frame the pose at which it was taken, and calls it moved until the picture rests."""

    remembers = (*Gate.remembers, "lag", "last", "before", "goal", "waited", "late", "request")

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        super().__init__()
        head = settings.head
        self.still, self.steady = math.radians(head.still), math.radians(head.steady)
        self.lag = Lag(head.max_latency)
        # Thumbnails of the last frame, and of the last one before the saccade that is under way.
        self.last: np.ndarray = np.zeros(THUMBNAIL, np.uint8)
        self.before = self.last
        self.goal = np.zeros(2)
        self.waited = -1  # steps since the saccade was asked for; -1 once it has landed
        self.late = 0
        self.request = np.zeros(3)  # whether an effect is asked for, and its pan and tilt

    def recall(self, effect: Pose) -> None:
        """Ask, with the next frame, for the skill whose effect lies at `effect`."""
        self.request = np.array([1.0, *effect])

    def step(self, image: Rgb, joints: Pose, stamp: float | None) -> tuple[Rgb, View, Cue]:
        small = cv2.resize(image, THUMBNAIL[1::-1], interpolation=cv2.INTER_NEAREST)
        if gap := self.admit(stamp):
            self.lag.restart(joints)
            self.last = small
        change, self.last = cv2.norm(small, self.last, cv2.NORM_L1), small
        latency = self.lag.step(joints, change)
        pose, speed = self.lag.poses[latency].tolist(), self.lag.speeds.item(latency)
        if self.waited >= 0:
            self.waited = -1 if self._landed(pose, speed, latency, change) else self.waited + 1
        moved = self.waited >= 0 or speed > self.steady
        asked, pan, tilt = self.request.tolist()
        self.request = np.zeros(3)
        view = View(self.stamp, pose[0], pose[1], moved, gap, self.learning)
        return image, view, Cue(latency, bool(asked), pan, tilt)

    def _landed(self, pose: list[float], speed: float, latency: int, change: float) -> bool:
        there = math.dist(pose, self.goal.tolist()) < ON_TARGET and speed <= self.steady
        stopped = self.waited >= latency + PATIENCE and speed <= self.still
        if not (there or stopped) or (self.lag.age and not self.lag.known):
            return False
        # The joints say so. The picture agrees once most of its change is behind it.
        self.late += 1
        return self.late > LATE_FRAMES or change < 0.7 * cv2.norm(
            self.last, self.before, cv2.NORM_L1
        )

    def feedback(self, target: Pose | None) -> None:
        if target is not None:
            self.goal, self.before, self.waited, self.late = np.array(target), self.last, 0, 0
