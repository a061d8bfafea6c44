"""A second simulator that shares no code with curiobot's: flat shapes on a panorama.

Angles are degrees of (pan, tilt), and times are seconds.
"""

import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from curiobot.worlds.footage import load_footage

SCALE, SPAN = 4, 80  # panorama pixels a degree, and degrees to each side


@dataclass
class Studio:
    seed: int = 0
    photo: str | None = "coffee"  # or a plain wall
    size: tuple[int, int] = (128, 96)
    fov: tuple[float, float] = (47, 37)
    perspective: bool = True  # or a plain crop of the panorama
    period: float = 0.1
    latency: float = 0.0
    speed: float = 1e4  # deg/s
    quantum: float = 0.0  # of the servos and their encoders
    dropped: float = 0.0  # share of frames that never arrive
    noise: float = 2.0
    jpeg: int = 0  # quality
    vignette: float = 0.0
    auto_exposure: bool = False
    radius: float = 2.0  # of the shapes
    reach: float = 3.0  # a look this near the button presses it
    lamp_radius: float = 2.0
    lamp_distance: tuple[float, float] = (7, 14)
    lamp_colours: tuple = (None, (255, 240, 200))  # off and on; None is invisible
    glow: float = 0.0  # how much the lamp brightens its surroundings
    trigger: str = "enter"  # enter, dwell (for 0.3 s), hold (lit while looked at), toggle or none
    delay: float = 0.0
    lasts: float = 0.8
    fades: bool = False
    reliability: float = 1.0
    flicker: float = 0.0  # period of a blinking panel

    def __post_init__(self):
        self.rng = rng = np.random.default_rng(self.seed)
        side = 2 * SPAN * SCALE
        self.wall = np.full((side, side, 3), rng.integers(30, 160, 3), np.uint8)
        if self.photo:
            picture = load_footage(self.photo).frames[0]
            self.wall = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
        places = []
        while len(places) < 7:
            place = rng.uniform((-22, -15), (22, 15))
            gaps = [math.dist(place, other) for other in places]
            apart = all(gap > 2 * self.radius + 3 for gap in gaps[len(places) == 1 :])
            if apart and (
                len(gaps) != 1 or self.lamp_distance[0] < gaps[0] < self.lamp_distance[1]
            ):
                places.append(place)
        self.button, self.lamp, self.panel = places[:3]
        for i, place in enumerate([self.button, *places[3:]]):
            colour = rng.permutation([rng.integers(170, 256), rng.integers(256), rng.integers(70)])
            _shape(self.wall, place, self.radius, colour, corners=3 + (i + self.seed) % 4)
        if self.lamp_colours[0]:
            _shape(self.wall, self.lamp, self.lamp_radius, self.lamp_colours[0])
        self.lit = self.wall.copy()
        if self.glow:
            halo = np.zeros((side, side, 3), np.uint8)
            _shape(halo, self.lamp, 3 * self.lamp_radius, (255,) * 3)
            halo = cv2.GaussianBlur(halo, (0, 0), 2 * SCALE) * (self.glow / 255)
            self.lit = np.uint8(np.minimum(self.lit * (1 + halo), 255))
        _shape(self.lit, self.lamp, self.lamp_radius, self.lamp_colours[1])

        (width, height), (across, down) = self.size, np.radians(self.fov) / 2
        self.x, self.y = np.float32(
            np.meshgrid(*((np.arange(n) + 0.5) * 2 / n - 1 for n in (width, height)))
        )
        self.tangents = math.tan(across), math.tan(down)
        self.shading = (1 - self.vignette * (self.x**2 + self.y**2) / 2)[..., None]
        self.grain = rng.standard_normal((height + 64, width + 64, 3), np.float32) * self.noise
        self.head, self.goal = np.zeros(2), np.zeros(2)
        self.time, self.gain, self.stayed, self.on = 0.0, 1.0, 0, False
        self.onsets = []
        self.shots = deque([(self.head, 0.0)], maxlen=round(self.latency / self.period) + 1)

    def run(self, agent, steps, until=lambda: False):
        """Returns the steps taken until `until` held, or None."""
        for step in range(steps):
            if self.rng.random() >= self.dropped:
                target = agent.step(self.frame(), *np.radians(self.head), self.time).target
                self.goal = self.goal if target is None else np.degrees(target)
                if until():
                    return step
            self.advance()
        return None

    def explains(self, skill):
        cause, effect = np.degrees(skill.cause), np.degrees(skill.effect)
        return (
            self.trigger != "none"
            and math.dist(cause, self.button) <= self.reach
            and math.dist(effect, self.lamp) <= self.lamp_radius + 1.5
        )

    def advance(self):
        self.time += self.period
        self.stayed = self.stayed + 1 if math.dist(self.head, self.button) < self.reach else 0
        needed = round(0.3 / self.period) if self.trigger == "dwell" else 1
        works = self.trigger != "none" and self.rng.random() < self.reliability
        if self.stayed == needed and works:
            self.onsets.append(self.time + self.delay)
        most = self.speed * self.period
        self.head = self.head + np.clip(self.goal - self.head, -most, most)
        if self.quantum:
            self.head = np.round(self.head / self.quantum) * self.quantum
        self.shots.append((self.head, self._level()))

    def _level(self):
        ages = [self.time - onset + 1e-6 for onset in self.onsets if onset < self.time + 1e-6]
        if self.trigger in ("hold", "toggle"):
            return float(self.stayed > 0 if self.trigger == "hold" else len(ages) % 2)
        left = 1 - ages[-1] / self.lasts if ages else 0.0
        return max(left, 0.0) if self.fades else float(left > 0)

    def frame(self):
        (pan, tilt), level = self.shots[0]
        left, down = -self.x * self.fov[0] / 2, tilt + self.y * self.fov[1] / 2
        if self.perspective:
            u, v = self.x * self.tangents[0], self.y * self.tangents[1]
            cosine, sine = math.cos(math.radians(tilt)), math.sin(math.radians(tilt))
            ahead, below = cosine - v * sine, sine + v * cosine
            left = np.degrees(np.arctan2(-u, ahead))
            down = np.degrees(np.arctan2(below, np.hypot(u, ahead)))
        maps = np.float32((SPAN - pan - left) * SCALE), np.float32((SPAN + down) * SCALE)
        if self.flicker:
            for wall in self.wall, self.lit:
                _shape(wall, self.panel, 3, (230 * (self.time / self.flicker % 1 < 0.5),) * 3, 4)
        image = cv2.remap(self.wall, *maps, cv2.INTER_LINEAR)
        if level:
            lit = cv2.remap(self.lit, *maps, cv2.INTER_LINEAR)
            image = cv2.addWeighted(image, 1 - level, lit, level, 0)
        if self.auto_exposure:
            self.gain += (min(110 / (image.mean() + 1), 2) - self.gain) * self.period / 0.4
        top, side = self.rng.integers(64, size=2)
        grain = self.grain[top : top + len(image), side : side + image.shape[1]]
        image = np.uint8(np.clip(image * (self.shading * float(self.gain)) + grain, 0, 255))
        if self.jpeg:
            packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self.jpeg])[1]
            image = cv2.imdecode(packed, cv2.IMREAD_COLOR)
        return image


def _shape(panorama, place, radius, colour, corners=24):
    angles = (np.arange(corners) + 0.5) * 2 * np.pi / corners
    centre = SPAN - place[0], SPAN + place[1]
    points = (centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])) * SCALE
    cv2.fillConvexPoly(panorama, np.int32(points.round()), [int(c) for c in colour])
