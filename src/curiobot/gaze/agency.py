"""The reward stage that asks "did I do that?", finds out by experiment, and keeps the answers."""

import math
from collections.abc import Callable

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.camera import Pose
from curiobot.core.state import Stateful
from curiobot.core.user_part import UserPart
from curiobot.gaze.geometry import pixel_of
from curiobot.gaze.reward import RewardModel
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import Cue, Intent, Reward, View
from curiobot.gaze.skills import (
    HEADROOM,
    MAX_HYPOTHESES,
    MAX_SKILLS,
    NEAR_CAUSE,
    SAME_PLACE,
    Hypotheses,
    Hypothesis,
)
from curiobot.gaze.trial import SLACK, UNDONE, Phase, Progress, Result, Trial
from curiobot.gaze.unrest import Onset, Unrest

LANDINGS = 4  # recent fixations, each of which may have caused an onset
STRIKING = 0.25  # a fainter change than this is less plausible in proportion
RARE = 0.005  # events a step: a place this restless makes a hypothesis half as plausible
RECENCY = 0.7  # nats that a hypothesis loses for each look since the one that it suspects
HOPELESS = -3.5  # nats
LIKELY = 2.0  # nats; a hypothesis with less evidence is a long shot
SAVINGS = 50.0  # steps that exploring may save up for testing long shots
PRICE = 25.0  # steps that must have been saved for each nat that a hypothesis lacks
BOUT = 8  # trials of practice in a row
REST = 40  # steps of exploring between bouts, while a skill is new
BORED = 0.3  # the interest below which a skill is only checked now and then
RECHECK = 400  # steps
RETRY = 40  # steps before a second trial of what failed its first
RECALL_TRIES = 4


class Agency(Stateful):
    """`other` is a reward model whose reward is to take the place of this one's."""

    remembers = (
        *("hypotheses", "trial", "unrest", "other", "landings", "now", "seen_at", "focus"),
        *("savings", "bout", "rest", "recalling"),
    )

    def __init__(
        self,
        settings: GazeSettings,
        rng: np.random.Generator,
        other: Callable[..., RewardModel] | None = None,
    ) -> None:
        self.given, self.rng = settings.skills, rng
        self.other = UserPart(other(settings, rng), {"reward": Reward}) if other else None
        self.hypotheses, self.trial, self.unrest = (
            Hypotheses(),
            Trial(settings, rng),
            Unrest(settings),
        )
        self.landings = np.full((LANDINGS, 3), -1e9)  # pan, tilt and step, newest first
        self.now = self.seen_at = 0  # this step, and the last with a steady frame
        self.focus = -1  # the index of the hypothesis on trial
        self.savings, self.bout, self.rest = SAVINGS, 0, 0.0
        self.recalling = 0  # tries left

    def step(self, motion: Map, cue: Cue, view: View) -> tuple[Reward, Intent, Map]:
        self.now += 1
        if view.gap:
            self.landings[:], self.seen_at = -1e9, self.now - 1
            self.trial.phase = Phase.IDLE
        if view.gap and not self.recalling:
            self.focus = -1
        if cue.recall:
            self._recall(Pose(cue.recall_pan, cue.recall_tilt))
        for skill in self.hypotheses.skills:
            if view.pose.angle_to(skill.cause) < NEAR_CAUSE:
                skill.touched_at = self.now
        self._budget()
        reward, target = (Reward(), None) if view.moved else self._attend(motion, view)
        if self.other:
            (reward,) = self.other.step(motion, view)
        counts = len(self.hypotheses.open), len(self.hypotheses.skills)
        intent = Intent(self.focus >= 0, target is not None, *(target or (0.0, 0.0)), *counts)
        return reward, intent, self.hypotheses.table()

    def _attend(self, motion: Map, view: View) -> tuple[Reward, Pose | None]:
        gaze, elapsed, self.seen_at = view.pose, self.now - self.seen_at, self.now
        if elapsed > 1:
            self.landings[1:] = self.landings[:-1]
            self.landings[0] = *gaze, self.now
        reward, progress = Reward(), Progress()
        on_trial = self.hypotheses[self.focus] if self.focus >= 0 else None
        if on_trial and self.trial.phase != Phase.IDLE:
            progress = self.trial.step(on_trial, motion, gaze, self.now, elapsed > 1)
            if progress.result is Result.HIT:
                reward = Reward(on_trial.interest, *on_trial.effect)
            if progress.result:
                self._conclude(on_trial, progress, view.learning)
        if view.learning:
            onsets = self.unrest.step(self._unexplained(motion, gaze), gaze, self.now, elapsed)
            for onset in onsets:
                if not (on_trial and onset.place.angle_to(on_trial.effect) < SAME_PLACE):
                    reward = max(reward, self._wonder(onset, elapsed))
        if self.focus < 0:
            self._choose(view.learning)
        if self.focus >= 0 and self.trial.phase == Phase.IDLE:
            h = self.hypotheses[self.focus]
            practice = h.confirmed and (self.recalling > 0 or h.interest > BORED)
            progress = self.trial.begin(h, gaze, self.now, blind=not practice)
        return reward, progress.target

    def _unexplained(self, motion: Map, gaze: Pose) -> Map:
        """`motion` without the effects of the skills whose causes were lately looked at."""
        lens = self.unrest.lens
        for skill in self.hypotheses.skills:
            recent = self.now - skill.touched_at <= skill.latest + skill.lasts + 3 * SLACK
            if recent and (spot := pixel_of(lens, gaze, skill.effect)):
                reach, motion = math.ceil(SAME_PLACE * lens.fx), motion.copy()
                rows, columns = (slice(max(at - reach, 0), at + reach + 1) for at in spot)
                if (motion[rows, columns] / skill.change).max() > 0.5:
                    skill.fire(self.now)
                motion[rows, columns] = 0
        return motion

    def _wonder(self, onset: Onset, elapsed: int) -> Reward:
        """Suspect each recent look of having caused `onset`, and be surprised by it."""
        surprise, lens = self._surprise(onset.place, onset.change), self.unrest.lens
        for rank, (pan, tilt, landed_at) in enumerate(self.landings.tolist()):
            latest, cause = self.now - int(landed_at), Pose(pan, tilt)
            earliest = max(latest - elapsed + 1, 0)
            if earliest > self.given.max_delay or not pixel_of(lens, cause, onset.place, SLACK):
                continue
            timing = earliest, min(latest, self.given.max_delay)
            h = Hypothesis(*cause, *onset.place, onset.change, *timing, prior=-RECENCY * rank)
            h.fired_at, h.bearing = self.now, self.rng.uniform(0, 2 * math.pi)
            twins = [other for other in self.hypotheses if other.covers(cause, onset.place)]
            if not any(twin.hits for twin in twins):
                for twin in twins:  # the same coincidence again: start afresh, with more hope
                    self._drop(twin)
                    h.prior = 0.5
                self.hypotheses.append(h)
        while len(unproven := self.hypotheses.open) > MAX_HYPOTHESES:
            self._drop(min(unproven, key=self._promise))
        return Reward(surprise, *onset.place)

    def _surprise(self, place: Pose, change: float, hits: int = 0) -> float:
        """From 0 to 1: high for a clear change in a place that has had few others."""
        others = self.unrest.rate(place, change, besides=1 + hits)
        return min(abs(change) / STRIKING, 1.0) * RARE / (RARE + others)

    def _promise(self, h: Hypothesis) -> float:
        """How much a hypothesis deserves the next trial, in nats."""
        return h.prior + h.evidence + math.log(self._surprise(h.effect, h.change, h.hits))

    def _budget(self) -> None:
        """Long shots get about half the time that exploring does, however restless the scene."""
        if self.focus < 0:
            self.savings, self.rest = min(self.savings + 0.5, SAVINGS), max(self.rest - 1, 0.0)
        elif self.hypotheses[self.focus].evidence < LIKELY:
            self.savings = max(self.savings - 1, 0.0)

    def _choose(self, learning: bool) -> None:
        """Test the most promising hypothesis, or else practise, or else leave the gaze free."""
        chosen = None
        if learning:
            for h in self.hypotheses.open:
                if self._promise(h) < HOPELESS:
                    self._drop(h)
            ready = (h for h in self.hypotheses.open if h.due <= self.now)
            affordable = (h for h in ready if self._promise(h) + self.savings / PRICE > -0.5)
            chosen = max(affordable, key=self._promise, default=None)
        if chosen is None and self.rest == 0:
            due = (skill for skill in self.hypotheses.skills if skill.due <= self.now)
            chosen = max(
                due, key=lambda skill: (skill.interest <= BORED, skill.interest), default=None
            )
        if chosen:
            self.focus = self.hypotheses.index(chosen)

    def _recall(self, effect: Pose) -> None:
        matches = [s for s in self.hypotheses.skills if s.effect.angle_to(effect) < SAME_PLACE]
        if matches:
            best = min(matches, key=lambda s: (s.failures, s.effect.angle_to(effect)))
            self.focus, self.recalling = self.hypotheses.index(best), RECALL_TRIES
            self.trial.phase = Phase.IDLE

    def _conclude(self, h: Hypothesis, progress: Progress, learning: bool) -> None:
        hit, self.trial.phase = progress.result is Result.HIT, Phase.IDLE
        h.failures = 0 if hit else h.failures + 1
        self.recalling = 0 if hit else max(self.recalling - 1, 0)
        if not self.recalling:
            self.focus = -1
        if h.confirmed:
            self.bout = (self.bout + 1) % BOUT
            self.rest = 0.0 if self.bout else REST / max(h.interest, BORED)
            h.due = self.now + (RECHECK if hit and h.interest <= BORED else 0)
        elif not (h.hits or hit or h.undone >= UNDONE):  # the last effect may not have passed yet
            h.due = self.now + RETRY
        if progress.result is Result.VOID and h.failures > 2:
            h.due = self.now + RECHECK
        if learning:
            self._learn(h, progress)

    def _learn(self, h: Hypothesis, progress: Progress) -> None:
        given, result = self.given, progress.result
        if result is Result.HIT and progress.change * h.change < 0:  # it was the wrong way round
            h.hits, h.lasts, h.evidence = 0, 0, min(h.evidence, 0.0)
        if result in (Result.HIT, Result.MISS):
            rate = self.unrest.rate(h.effect, progress.change or h.change)
            chance = min(max(-math.expm1(-rate * self.trial.exposure(h)), 0.03), 0.95)
            h.weigh(result is Result.HIT, chance, given.evidence + HEADROOM)
        if result is Result.HIT:
            self._refine(h, progress.change)
        elif result is Result.UNASKED:
            h.evidence -= 1.5
        if h.confirmed:
            if h.evidence < 0:
                self._drop(h)
        elif h.evidence >= given.evidence and h.hits > h.misses and h.real:
            self._confirm(h)
        elif h.failures > 4 or h.hits + h.misses > 30 or (h.hits > 3 + 2 * h.witnessed and not h.real):
            self._drop(h)

    def _refine(self, h: Hypothesis, change: float) -> None:
        """Move the hypothesis toward what the hit just now showed."""
        delay, share = self.now - self.trial.landed_at, max(1 / (h.hits + 1), 0.3)
        pan, tilt = self.trial.aim.tolist()
        h.cause_pan += share * (pan - h.cause_pan)
        h.cause_tilt += share * (tilt - h.cause_tilt)
        if h.hits == 1:
            h.change, h.earliest, h.latest = change, delay, delay
        h.change += share * (change - h.change)
        h.earliest, h.latest = (
            min(h.earliest, delay),
            min(max(h.latest, delay), self.given.max_delay),
        )
        if h.confirmed:
            h.interest *= self.given.habituation

    def _confirm(self, h: Hypothesis) -> None:
        if len(skills := self.hypotheses.skills) == MAX_SKILLS:
            self._drop(min(skills, key=lambda skill: skill.fired_at))
        h.confirmed, h.touched_at, self.bout, self.rest = True, self.now, 0, 0.0
        self.unrest.forget(h.effect)
        for rival in self.hypotheses.open:
            if rival.effect.angle_to(h.effect) < SAME_PLACE or h.covers(rival.cause, rival.effect):
                self._drop(rival)

    def _drop(self, h: Hypothesis) -> None:
        index = self.hypotheses.index(h)
        del self.hypotheses[index]
        if index == self.focus:
            self.focus, self.recalling, self.trial.phase = -1, 0, Phase.IDLE
        elif index < self.focus:
            self.focus -= 1
