"""The known effects, and where the gaze was at each tick of their histories."""

import numpy as np

from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import in_view, lens_of, pixel_of, zoomed
from curiobot.gaze.robust.effects.effect import HISTORY, LONGEST, MISSED, OFF, UNSEEN, Effect
from curiobot.gaze.robust.skills import Records
from curiobot.gaze.robust.vision.stirs import Stirs
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import PERIPHERY

MARGIN = 3  # pixels between an effect's middle and the edge of a view that shows it
FEW = 2  # large stirs of late, beyond which people are taken to be about
UNFAMILIAR = 4  # ticks at rest: a place seen for less may have been lit when it was first seen


class Effects(Stateful):
    remembers = ("known", "count", "path", "resting", "drawn", "stirs", "now", "rested")

    def __init__(self, settings: GazeSettings) -> None:
        self.given, self.reach = settings.skills, settings.change.search
        self._nominal = lens_of(PERIPHERY, settings.camera)
        self.refocus(1.0)
        self.known, self.count = Records(Effect), 0
        self.path = np.zeros((HISTORY, 3))  # the direction of the gaze; zeros where it is unknown
        self.resting = np.zeros(HISTORY, bool)
        self.drawn = np.zeros(HISTORY, bool)  # it landed on something that stood out
        self.stirs = Stirs()
        self.now, self.rested = 0.0, 0  # ticks; frames since it landed

    def __getitem__(self, number: int) -> Effect:
        return next(effect for effect in self.known if effect.number == number)

    @property
    def crowd(self) -> int:
        return self.stirs.crowd(self.now)

    def refocus(self, zoom: float) -> None:
        self.lens = zoomed(self._nominal, zoom)
        self.focus = np.array(self.lens[2:])

    def in_order(self, ring: np.ndarray) -> np.ndarray:
        """Oldest first, and ending with this tick."""
        start = (int(self.now) + 1) % HISTORY
        return np.concatenate([ring[start:], ring[:start]])

    def ticks(self) -> np.ndarray:
        """The tick that each place in a ring stands for."""
        return int(self.now) - (int(self.now) - np.arange(HISTORY)) % HISTORY

    def skip(self) -> None:
        """Let a gap pass, which is too long for any look before it to explain what follows."""
        self.advance(LONGEST, None)

    def advance(self, ticks: float, gaze: Pose | None) -> None:
        before, self.now = int(self.now), self.now + ticks
        for tick in range(before + 1, int(self.now) + 1):
            at = tick % HISTORY
            self.path[at], self.resting[at] = self.path[at - 1] if gaze else 0, False
            self.drawn[at] = False
            for effect in self.known:
                effect.history[at] = UNSEEN
        if gaze:
            self.path[int(self.now) % HISTORY] = gaze.direction()

    def shows(self, effect: Effect, gaze: Pose, margin: int = MARGIN) -> bool:
        return effect.everywhere or pixel_of(self.lens, gaze, effect.place, margin) is not None

    def add(self, effect: Effect, hidden: np.ndarray | bool = False) -> Effect:
        """It has just come on. Whenever its place was in view before, it is taken to have been off,
        unless it may have been `hidden`."""
        shown, ticks = self.resting.copy(), self.ticks()
        if not effect.everywhere:
            shown &= in_view(self.lens, self.path, effect.place, MARGIN)
        familiar = effect.everywhere or np.count_nonzero(shown) >= UNFAMILIAR
        earlier = shown & (ticks < int(self.now))
        compared = ticks == ticks.max(where=earlier, initial=-HISTORY)  # the sight that it changed
        shown &= np.logical_not(hidden) | (compared & (not effect.moves))
        effect.history[shown] = OFF
        effect.born_at = self.now
        effect.seen_at = self.now - np.argmax(np.append(self.in_order(shown)[-2::-1], True)) - 1.0
        effect.note(True, self.now)
        if effect.change < 0 and not familiar:
            effect.invert(self.now)  # more lamps go out than things go dark
        if effect.unseen > MISSED / 2 and effect.prior > 0.6 and self.crowd <= FEW:
            effect.lost_at = self.now
        self.known.append(effect)
        self.count += 1
        return effect
