"""One trial of a link: see that the effect is off, wait, look at the cause, and watch for it."""

import math
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import displaced, within_limits
from curiobot.gaze.robust.effects.effect import LONGEST, UNSEEN, Effect
from curiobot.gaze.robust.effects.following import DOUBTFUL
from curiobot.gaze.robust.effects.known import Effects
from curiobot.gaze.robust.effects.movement import ENDLESS
from curiobot.gaze.robust.skills import Link
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import TICK

AWAY = math.radians(9)  # from a button to where a trial starts, at least
AIM_ERROR = math.radians(2.5)  # a look that lands further off is no test
MARGIN = 6  # pixels that a vantage keeps between the effect and the edge of the view
SLACK = 1  # ticks by which an effect may be later than it has been; twice that for a skill
HIDDEN = 8  # ticks for which it waits to see an effect that something hides
STARE = 20  # ticks for which it keeps still to see a new effect pass
AHEAD = 4  # ticks of delay, from which there is time to look at the effect before it comes
ROUNDABOUT = 0.6  # how often it varies its way to an effect, lest that cross the true button
FRESH = 15  # ticks for which a sight of an effect is taken to hold


class Phase(IntEnum):
    IDLE = 0
    WAITING = 1
    LOOKING = 2  # at the cause
    WATCHING = 3


class Result(IntEnum):
    HIT = 1  # the effect came on time
    MISS = 2  # it did not come
    UNASKED = 3  # it came before the look
    VOID = 4  # the trial could not be carried out


class Trial(Stateful):
    remembers = (
        *("phase", "since", "moved_at", "look_at", "landed_at"),
        *("pause", "was_on", "renews", "rng"),
    )

    def __init__(self, settings: GazeSettings, effects: Effects, rng: np.random.Generator) -> None:
        self.settings, self.effects, self.rng = settings, effects, rng
        self.phase: int = Phase.IDLE
        # Ticks: the phase began, the last saccade was asked for, the look is due, and it landed.
        self.since = self.moved_at = self.look_at = self.landed_at = 0.0
        self.pause, self.was_on, self.renews = 0.0, False, False

    def begin(self, pause: float, renews: bool) -> None:
        """The look comes `pause` ticks after all is ready.

        If it `renews` an effect that is still on, it shows nothing, and is no test.
        """
        self.renews = renews
        self.phase, self.pause, self.look_at = Phase.WAITING, pause, -1.0
        self.since = self.moved_at = self.effects.now

    @property
    def pausing(self) -> bool:
        return self.pause > 0 and not 0 <= self.look_at <= self.effects.now

    def glimpse(self) -> None:
        """A late frame was from before the look, so an effect that it showed came too early."""
        if self.phase == Phase.LOOKING and self.landed_at < 0:
            self.since = self.effects.now

    def step(
        self, link: Link, gaze: Pose, latency: float, shunned: Sequence[Pose]
    ) -> Pose | Result | None:
        """Take a frame at rest. Returns where to look, or how it ended, or None to hold."""
        effect = self.effects[link.effect]
        if self.phase == Phase.WAITING:
            outcome = self._wait(link, effect, gaze, shunned)
        else:
            outcome = self._watch(link, effect, gaze, latency, shunned)
        if isinstance(outcome, Result):
            self.phase = Phase.IDLE
        elif outcome:
            self.moved_at = self.effects.now
        return outcome

    def _wait(
        self, link: Link, effect: Effect, gaze: Pose, shunned: Sequence[Pose]
    ) -> Pose | Result | None:
        now, away = self.effects.now, gaze.angle_to(link.cause) > 0.8 * _away(link)
        lit = effect.left(now) > 0 and not (link.toggles or self.renews)
        if self.look_at >= 0 and effect.turned_at > self.since and (lit or link.toggles):
            return Result.UNASKED
        if self.pausing and self.look_at >= 0 and self._has_blurred(effect):
            return Result.UNASKED
        known = now - effect.seen_at < FRESH or (link.confirmed and not link.toggles)
        if self.look_at < 0 and away and known and not lit:
            self.look_at, self.since = now + self.pause, now
        # A long turn passes over other places, any of which could be the true cause.
        doubted = link.explained > 1 and not link.settled
        afar = doubted and gaze.angle_to(link.cause) > 1.7 * _away(link)
        if 0 <= self.look_at <= now:
            if afar and self.moved_at < self.look_at:
                return self._vantage(link, None, shunned)
            self.phase, self.since, self.landed_at = Phase.LOOKING, now, -1.0
            self.was_on = effect.on and link.toggles
            return link.cause
        overlong = now - self.since > patience(effect, self.effects.crowd) or (
            lit and effect.lingers
        )
        stuck = self.look_at < 0 and overlong
        in_sight = self.effects.shows(effect, gaze, MARGIN)
        hidden = effect.state == UNSEEN and now - max(effect.seen_at, self.moved_at + 3) > HIDDEN
        if stuck or (in_sight and hidden):
            return Result.VOID
        unsound = not (effect.sound or link.confirmed) and (effect.real or link.hits < 4)
        if lit and unsound and now - effect.turned_at < STARE:
            placed = self.effects.shows(effect, gaze)  # to see it pass with the head at rest
        else:
            could_be_nearer = afar and self.effects.shows(effect, link.cause, MARGIN)
            placed = in_sight and away and not could_be_nearer
        if not (placed or (self.look_at >= 0 and link.confirmed)):
            return self._vantage(link, effect, shunned, observing=link.confirmed)
        return None

    def _has_blurred(self, effect: Effect) -> bool:
        """Whether its place has changed into something else, which a poor pattern may take for
        the effect from another gaze."""
        lost = effect.state == UNSEEN and self.effects.now - effect.seen_at <= self.effects.rested
        return lost and effect.likeness < 0.5 and not effect.moves

    def _watch(
        self, link: Link, effect: Effect, gaze: Pose, latency: float, shunned: Sequence[Pose]
    ) -> Pose | Result | None:
        now = self.effects.now
        if self.landed_at < 0:
            self.landed_at = now
            if gaze.angle_to(link.cause) > AIM_ERROR:
                return Result.VOID
        waited = now - self.landed_at
        if effect.turned_at > self.since and effect.on != self.was_on:
            return Result.HIT
        if self.phase == Phase.LOOKING:
            dwell = max(link.dwell, round(self.settings.selection.glance / TICK) - 2)
            if waited + latency < dwell + 1 and dwell:
                return None
            if self.renews:
                return Result.HIT
            self.phase = Phase.WATCHING
            if link.lag - waited - latency >= AHEAD or not self.effects.shows(effect, gaze):
                return self._vantage(link, effect, shunned, observing=True)
        if waited < link.latest + SLACK * (1 + link.confirmed) + (link.latest - link.earliest) // 3:
            return None
        if effect.state != UNSEEN:
            return Result.MISS
        overdue = now - max(self.moved_at, self.landed_at + link.latest)
        return Result.VOID if overdue > 2 * HIDDEN else None

    def _vantage(
        self, link: Link, effect: Effect | None, shunned: Sequence[Pose], observing: bool = False
    ) -> Pose:
        """A place in sight of the effect, and clear of every button.

        Unless it is `observing` the effect, that is beside the cause, and on any side of it.
        """
        bearings = self.rng.uniform(0, math.tau) + np.arange(8) * 3 * math.tau / 8
        places = [displaced(link.cause, 1.1 * _away(link), bearing) for bearing in bearings]
        if effect and not effect.everywhere:
            there = [effect.place, *(displaced(effect.place, AWAY, b) for b in bearings)]
            if not (link.settled or link.lag > AHEAD + 2) and self.rng.random() < ROUNDABOUT:
                there[:1] = [displaced(effect.place, 1.6 * AWAY, bearings[0])]
            places = there + places if observing else places + there
            if (
                not (effect.sound or link.confirmed) and link.hits > 1
            ):  # to see it on and off from one gaze
                places[:0] = [Pose(*sight[:2]) for sight in effect.unlike_sights()]

        def faults(place: Pose) -> tuple[bool, ...]:
            blind = bool(effect and not self.effects.shows(effect, place, MARGIN))
            near = any(place.angle_to(button) < 0.7 * AWAY for button in shunned)
            return place.angle_to(link.cause) < 0.85 * _away(link), blind, near

        places = [within_limits(place, self.settings.head) for place in places]
        return next((p for p in places if not any(faults(p))), None) or min(places, key=faults)


def patience(effect: Effect, crowd: int) -> float:
    """The ticks for which it is worth waiting to see an effect pass."""
    if effect.moves:
        return 0.8 * ENDLESS
    likely = effect.prior > DOUBTFUL * (1 + min(crowd / 6, 3))
    return LONGEST + FRESH if likely or (effect.real and effect.turns > 2) else STARE


def _away(link: Link) -> float:
    return max(AWAY, 2.5 * link.radius)
