"""One thing that changes in the room, and the history of when it was seen on and off."""

import math
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from curiobot.core.arrays import Floats, Map
from curiobot.core.geometry import Pose
from curiobot.gaze.robust.vision import patterns
from curiobot.gaze.robust.vision.patterns import PATTERN

HISTORY = 2048  # ticks that are remembered, in rings
OFF, UNSEEN, ON = -1, 0, 1
LONGEST = 90  # ticks that an effect is given to pass, before it may be a toggle
LONG_AGO = -1e9  # ticks
MISSED = 25  # ticks out of sight, from which the time of a rise is not known
ENABLING = 14  # ticks that an effect must last, to leave time for another look
FAINT = 0.2  # a change that a flaw of the lens could make
SAME_GAZE = math.radians(1.5)
GLARE = 0.7  # a colour that may be partly clipped, and so does not scale with the exposure
MIMIC = 0.3  # the share by which the exposure must change to mimic a change of 1 in a glare
SIGHTS = 16, 4  # the latest unlike sights of an effect: pan, tilt, level and exposure
LIKE_A_LAMP = 0.75  # the likeness from which a strong change is hardly ever a flaw of the camera


@dataclass(eq=False)
class Effect:
    """Times are in ticks."""

    number: int
    pan: float
    tilt: float
    extent: float  # rad; π for the light of the whole room
    change: float
    prior: float = 1.0  # how much it is like a lamp, and not like something that passed
    likeness: float = 0.0  # of its clearest sight to a lamp's, whatever else was astir
    pattern: Map = field(default_factory=lambda: np.zeros(PATTERN, np.float32))
    history: np.ndarray = field(default_factory=lambda: np.zeros(HISTORY, np.int8))
    origin: Floats = field(default_factory=lambda: np.zeros(2))  # the gaze of its pattern
    sights: Floats = field(default_factory=lambda: np.full(SIGHTS, 9.0))
    partial: bool = True  # its pattern is missing, or was cut by the edge of the view
    state: int = UNSEEN  # in this frame
    on: bool = False  # when it was last seen
    born_at: float = 0.0
    seen_at: float = LONG_AGO
    turned_at: float = LONG_AGO  # when it was last found to have come on or gone off
    lasts: float = 0.0  # 0 until it has been seen to pass
    unseen: float = 0.0  # for how long it had been out of sight when it was last found on
    lingers: bool = False  # it has stayed on for longer than `LONGEST`
    passes: bool = False  # it is known to go off by itself
    witnessed: int = 0  # times that it has been seen both on and off from one gaze
    real: bool = False  # that is often enough for it to be no flaw of the lens
    lost_at: float = LONG_AGO  # when its skill failed, or it first came out of sight
    news: bool = False  # it has changed since its causes were last weighed
    turns: int = 0  # how often it has come on or gone off
    blind: float = 0.0  # for how long it had been out of sight when it last did
    # A movement has no pattern, but these.
    vigour: float = 0.0  # its usual change in a frame, summed over the pixels
    stirring: bool = False  # in the last frame
    stirred_at: float = LONG_AGO

    @property
    def place(self) -> Pose:
        return Pose(self.pan, self.tilt)

    @property
    def everywhere(self) -> bool:
        return self.extent == math.pi

    @property
    def moves(self) -> bool:
        return self.vigour > 0

    @property
    def trusted(self) -> bool:
        """Whether it is like a lamp, and has been seen to come and go."""
        return self.real and self.prior > 0.5 and self.turns > 1

    @property
    def inherited(self) -> bool:
        """Whether it is from a release that kept no patterns, and no clear one has been taken."""
        return self.born_at == LONG_AGO and self.prior == 1 and self.likeness < 0.5

    @property
    def plainly_a_lamp(self) -> bool:
        return self.likeness > LIKE_A_LAMP and abs(self.change) > FAINT

    @property
    def follows_the_gaze(self) -> bool:
        """Whether it comes and goes with the head's turns alone, as a flaw of the camera does."""
        return self.turns > 8 * (1 + self.witnessed) and not (self.plainly_a_lamp or self.passes)

    @property
    def sound(self) -> bool:
        """Whether it is real, and was witnessed too often to be a flaw that people brushed past."""
        exempt = self.moves or self.everywhere or self.plainly_a_lamp
        return self.real and (exempt or 5 * self.witnessed >= self.turns)

    @property
    def enables(self) -> bool:
        """Whether it lasts long enough for another look."""
        return self.lingers or self.lasts >= ENABLING

    def left(self, now: float) -> float:
        """The ticks for which it should still be on."""
        if self.lingers or not self.on:
            return math.inf if self.on else 0.0
        return max(self.turned_at + (self.lasts or LONGEST) - now, float(self.state == ON))

    def note(self, on: bool, now: float) -> None:
        """It was seen on, or off."""
        unseen, since = now - self.seen_at, now - self.turned_at
        overdue = self.lasts and self.state == UNSEEN and self.left(now - 3) == 0
        if on and self.on and overdue and (unseen > MISSED or not self.moves):  # its length varies
            over = max(self.turned_at + self.lasts + 2, self.seen_at + 1)  # it has come again
            self.history[int(over) % HISTORY], self.on, unseen = OFF, False, math.inf
            self.turns += 1
        if on != self.on:
            if on:
                self.unseen = min(unseen, HISTORY)
            elif self.unseen < MISSED and unseen < 8 and since < LONGEST:
                lasted = max(since - unseen / 2, 1) + max(self.unseen - 5, 0) / 2
                self.lasts += (0.3 if self.lasts else 1) * (lasted - self.lasts)
            self.turned_at, self.news = now, self.news or on or self.lingers
            self.turns, self.blind = self.turns + 1, min(now - self.seen_at, HISTORY)
        elif on and not (self.lingers or self.passes) and since > LONGEST:
            self.lingers = self.news = True
        self.on, self.state, self.seen_at = on, ON if on else OFF, now
        self.history[int(now) % HISTORY] = self.state

    def reweigh(self, ratio: float) -> None:
        """Multiply the odds of its prior."""
        self.prior *= ratio / (1 + (ratio - 1) * min(self.prior, 0.95))

    def witness(self, gaze: Pose, level: float, seen: Map) -> None:
        """A flaw of the camera looks the same whenever the gaze and the exposure are the same."""
        here = np.hypot(*(self.sights[:, :2] - gaze).T) < SAME_GAZE / 2
        exposure = 0.0
        if self.pattern[:, 3:6].max() > GLARE:
            exposure = median(seen[3::6, 3::6, 1].ravel().tolist())
            here &= abs(self.sights[:, 3] - exposure) < MIMIC * abs(self.change) * exposure + 3e-3
        unlike = np.abs(self.sights[here, 2] - level)
        if unlike.max(initial=0) > 0.6:
            self.witnessed += 1
            self.sights[here] = 9.0
            # Something else that changes nearby can mimic a faint or doubtful one, now and then.
            self.real |= self.witnessed > (abs(self.change) < FAINT) + 2 * (self.prior < 0.4)
        if unlike.max(initial=0) > 0.6 or unlike.min(initial=1) > 0.1:
            self.sights = np.vstack([(*gaze, level, exposure), self.sights[:-1]])

    def unlike_sights(self) -> list[list[float]]:
        """Those in which it was not as it is now."""
        return [row for row in self.sights.tolist() if 0.6 < abs(row[2] - self.on) < 2]

    def rescale(self, off: float, on: float) -> None:
        """Make these two levels its 0 and 1."""
        patterns.rescale(self.pattern, off, on)
        self.sights[:, 2] = (self.sights[:, 2] - off) / (on - off)
        self.change = min(max(self.change * (on - off), -1), 1)

    def inverted(self, now: float) -> np.ndarray:
        """Its history, if the first change that was seen was the end of a rise that was missed."""
        history = -self.history
        earlier = np.arange(int(now) + 1 - HISTORY, int(self.born_at)) % HISTORY
        if len(sights := np.flatnonzero(history[earlier])):
            history[earlier[sights]] = OFF
            history[earlier[max(sights[-1] - MISSED, 0) : sights[-1]]] = UNSEEN
            history[earlier[sights[-1]]] = ON
        return history

    def invert(self, now: float) -> None:
        """What was taken for off is on."""
        self.rescale(1, 0)
        self.history, self.born_at = self.inverted(now), LONG_AGO
        self.on, self.state = not self.on, -self.state
        self.lingers, self.lasts, self.turned_at, self.lost_at = False, 0.0, now, now
