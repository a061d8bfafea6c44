"""The reward stage that asks "did I do that?", finds out by experiment, and keeps the answers."""

import math
from collections.abc import Callable

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.core.user_part import UserPart
from curiobot.gaze.geometry import pixel_of
from curiobot.gaze.robust.base_rates import BaseRates, Onset
from curiobot.gaze.robust.hypotheses import (
    HEADROOM,
    LONG_AGO,
    MAX_HYPOTHESES,
    MAX_SKILLS,
    NEAR_CAUSE,
    SAME_PLACE,
    SLACK,
    Hypotheses,
    Hypothesis,
)
from curiobot.gaze.robust.patches import SPOT, strongest
from curiobot.gaze.robust.trial import Phase, Result, Trial, TrialStep
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import (
    FIELD,
    TICK,
    Cue,
    Intent,
    Liking,
    Reward,
    RewardModel,
    TrialReport,
    View,
)

LANDINGS = 6  # recent fixations, each of which may have caused an onset
STRIKING = 0.3  # a fainter change than this is less plausible in proportion
RARE = 0.012  # events a tick: a place this restless makes a hypothesis half as plausible
RECENCY = 0.5  # nats that a hypothesis loses for each look since the one that it suspects
UNASKED = 1.5  # nats that it loses when its effect comes without the look
LEAST_CHANCE = 0.04  # of a hit by coincidence, however calm the place has been
HOPELESS = -3.5  # nats
LIKED = 0.5  # the actor's preference from which a thing looks like a known button
LIKELY = 2.0  # nats; a hypothesis with less evidence is a long shot
SAVINGS = 50.0  # ticks that exploring may save up for testing long shots
DEBT = 20.0  # ticks by which they may overdraw that
PRICE = 25.0  # ticks that must have been saved for each nat that a hypothesis lacks
BOUT = 8  # trials of practice in a row
REST = 40  # ticks of exploring between bouts, while a skill is new
BORED = 0.3  # the interest below which a skill is only checked now and then
RECHECK = 400  # ticks
RETRY = 60  # ticks before another trial of what seems not to work
RECALL_TRIES = 4
NO_REPORT = TrialReport()
_FOVEA = tuple(slice(size // 2 - 2, size // 2 + 3) for size in FIELD)


class CausalSearch(Stateful):
    """`other` is a reward model whose reward is to take the place of this one's."""

    remembers = (
        *("hypotheses", "trial", "base_rates", "other", "landings", "tick", "now", "seen_at"),
        *("turned", "focus", "savings", "bout", "rest", "recalling", "count", "skilled"),
    )

    def __init__(
        self,
        settings: GazeSettings,
        rng: np.random.Generator,
        other: Callable[..., RewardModel] | None = None,
    ) -> None:
        self.given, self.rng = settings.skills, rng
        self.other = UserPart(other(settings, rng), {"reward": Reward}) if other else None
        self.hypotheses = Hypotheses()
        self.trial, self.base_rates = Trial(settings, rng), BaseRates(settings)
        # Newest first: pan, tilt, time, saliency, and the actor's preference.
        self.landings = np.full((LANDINGS, 5), LONG_AGO)
        self.tick = TICK
        self.now = self.seen_at = 0.0  # the time of this frame, and of the last one at rest
        self.turned = False  # since that one
        self.focus = -1  # the index of the hypothesis on trial
        self.savings, self.bout, self.rest = SAVINGS / 3, 0, 0.0
        self.recalling = 0  # tries left
        self.skilled = False  # it has had a skill, so the actor has seen a true button
        self.count = 0  # of hypotheses so far
        self._report = NO_REPORT

    def step(
        self, saliency: Map, motion: Map, cue: Cue, view: View
    ) -> tuple[Reward, Intent, TrialReport, Map]:
        self.now, self.tick, self._report = self.now + cue.ticks, cue.tick, NO_REPORT
        if view.gap:
            self.landings[:], self.seen_at, self.turned = LONG_AGO, self.now, True
            self.trial.phase, self.focus = Phase.IDLE, self.focus if self.recalling else -1
        if cue.recall:
            self._recall(Pose(cue.recall_pan, cue.recall_tilt))
        gaze, landed = view.pose, self.turned and not view.moved
        for index, h in enumerate(self.hypotheses):
            followed = h.confirmed or index == self.focus or landed
            if followed and gaze.angle_to(h.cause) < NEAR_CAUSE:
                h.touched_at = self.now
        self._budget(cue.ticks)
        reward, target = (Reward(), None) if view.moved else self._attend(saliency, motion, view)
        self.turned = view.moved
        if self.other:
            (reward,) = self.other.step(motion, view)
        counts = len(self.hypotheses.open), len(self.hypotheses.skills)
        intent = Intent(self.focus >= 0, target is not None, *(target or (0.0, 0.0)), *counts)
        return reward, intent, self._report, self.table()

    def feedback(self, liking: Liking) -> None:
        """The actor judges a landing only after this stage, which may already suspect it."""
        if self.landings[0, 2] == self.now:
            self.landings[0, 4] = liking.preference
            for h in self.hypotheses.open:
                if h.fired_at == self.now and h.latest == 0 and not h.hits + h.misses:
                    self._recognise(h, liking.preference)

    def table(self) -> Map:
        return self.hypotheses.table(self.tick)

    def _attend(self, saliency: Map, motion: Map, view: View) -> tuple[Reward, Pose | None]:
        gaze, elapsed, self.seen_at = view.pose, self.now - self.seen_at, self.now
        if self.turned:
            self.landings[1:] = self.landings[:-1]
            self.landings[0] = *gaze, self.now, saliency[_FOVEA].max(), 0.0
        reward, progress = Reward(), TrialStep()
        on_trial = self.hypotheses[self.focus] if self.focus >= 0 else None
        if on_trial and self.trial.phase != Phase.IDLE:
            progress = self.trial.step(on_trial, motion, gaze, self.now, self.turned)
            if progress.result is Result.HIT:
                reward = Reward(on_trial.interest, *on_trial.effect)
            if progress.result:
                self._conclude(on_trial, progress, view.learning)
        motion, news = self._unexplained(motion, gaze), self.turned or progress.result
        if view.learning:
            watched = on_trial if progress.result is not Result.UNASKED else None
            for onset in self.base_rates.step(motion, gaze, self.now, elapsed):
                expected = watched and onset.place.angle_to(watched.effect) < SAME_PLACE
                if not expected and abs(onset.change) >= 0.8 * self.given.faintest:
                    reward, news = max(reward, self._hypothesise(onset, elapsed)), True
        if self.focus < 0 and news:
            self._choose(view.learning)
        if self.focus >= 0 and self.trial.phase == Phase.IDLE:
            h = self.hypotheses[self.focus]
            practice = h.confirmed and (self.recalling > 0 or h.interest > BORED)
            progress = self.trial.begin(h, saliency, gaze, self.now, blind=not practice)
        return reward, progress.target

    def _unexplained(self, motion: Map, gaze: Pose) -> Map:
        """`motion` without the effects of skills that were lately set off, or are passing."""
        lens = self.base_rates.lens
        for skill in self.hypotheses.skills:
            if (spot := pixel_of(lens, gaze, skill.effect, SPOT)) is None:
                continue
            share = motion.item(strongest(motion, *spot)) / skill.change
            recent = self.now - skill.touched_at <= skill.latest + skill.lasts + 3 * SLACK
            if share < 0 or (share and recent):
                reach, motion = math.ceil(SAME_PLACE * lens.fx), motion.copy()
                motion[tuple(slice(max(at - reach, 0), at + reach + 1) for at in spot)] = 0
                if share > 0.5:
                    skill.fire(self.now)
        return motion

    def _hypothesise(self, onset: Onset, elapsed: float) -> Reward:
        """Suspect each recent look of having caused `onset`, and be surprised by it."""
        lens, most = self.base_rates.lens, self.given.max_delay / TICK
        for rank, (pan, tilt, landed_at, salience, liked) in enumerate(self.landings.tolist()):
            latest, cause = self.now - landed_at, Pose(pan, tilt)
            if latest - elapsed >= most or not pixel_of(lens, cause, onset.place, SPOT):
                continue
            prior = -RECENCY * rank + math.log(min(0.4 + 4 * salience, 1.0))
            h = Hypothesis(*cause, *onset.place, onset.change, 0.0, latest, prior)
            h.fired_at, h.touched_at = self.now, landed_at
            h.bearing = self.rng.uniform(0, 2 * math.pi)
            self._recognise(h, liked)
            twins = [other for other in self.hypotheses if other.covers(cause, onset.place)]
            if not any(twin.confirmed or twin.evidence > 1 for twin in twins):
                for twin in twins:  # the same coincidence again: start afresh, with more hope
                    self._drop(twin)
                    h.prior, h.repeats = 0.3, min(twin.repeats + 1, 3)
                h.number = self.count = self.count + 1
                self.hypotheses.append(h)
        if len(unproven := self.hypotheses.open) > MAX_HYPOTHESES:
            for h in sorted(unproven, key=self._promise)[:-MAX_HYPOTHESES]:
                self._drop(h)
        return Reward(self._surprise(onset.place, onset.change), *onset.place)

    def _recognise(self, h: Hypothesis, liked: float) -> None:
        """A cause that looks like a known button, in a new place, starts with some evidence."""
        if self.skilled and liked > LIKED and self._surprise(h.effect, h.change) > 0.3:
            apart = all(h.cause.angle_to(s.cause) > NEAR_CAUSE for s in self.hypotheses.skills)
            h.evidence = self.given.resemblance * apart

    def _surprise(self, place: Pose, change: float, hits: int = 0) -> float:
        """From 0 to 1: high for a clear change in a place that has had few others."""
        others = self.base_rates.rate(place, change, besides=1 + hits)
        return min(abs(change) / STRIKING, 1.0) / (1 + (others / RARE) ** 2)

    def _promise(self, h: Hypothesis) -> float:
        """How much a hypothesis deserves the next trial, in nats."""
        return (
            h.prior + h.evidence + math.log(self._surprise(h.effect, h.change, h.hits + h.repeats))
        )

    def _budget(self, ticks: float) -> None:
        """Long shots get about half the time that exploring does, however restless the scene."""
        if self.focus < 0:
            self.savings = min(self.savings + ticks / 2, SAVINGS)
            self.rest = max(self.rest - ticks, 0.0)
        elif self.hypotheses[self.focus].evidence < LIKELY:
            self.savings = max(self.savings - ticks, -DEBT)

    def _choose(self, learning: bool) -> None:
        """Test the most promising hypothesis, or else practise, or else leave the gaze free."""
        chosen, best = None, -0.5 - self.savings / PRICE
        for h in self.hypotheses.open if learning else ():
            if (promise := self._promise(h)) < HOPELESS:
                self._drop(h)
            elif promise > best and h.due <= self.now:
                chosen, best = h, promise
        if chosen is None and self.rest == 0:
            due = (skill for skill in self.hypotheses.skills if skill.due <= self.now)
            chosen = max(due, key=lambda s: (s.interest <= BORED, s.interest), default=None)
        if chosen:
            self.focus = self.hypotheses.index(chosen)

    def _recall(self, effect: Pose) -> None:
        matches = [s for s in self.hypotheses.skills if s.effect.angle_to(effect) < SAME_PLACE]
        if matches:
            best = min(matches, key=lambda s: (s.failures, s.effect.angle_to(effect)))
            self.focus, self.recalling = self.hypotheses.index(best), RECALL_TRIES
            self.trial.phase = Phase.IDLE

    def _conclude(self, h: Hypothesis, progress: TrialStep, learning: bool) -> None:
        hit, self.trial.phase = progress.result is Result.HIT, Phase.IDLE
        again = progress.result is Result.VOID and h.may_linger  # at once, but waiting longer
        h.failures, h.toggles = 0 if hit else h.failures + 1, h.toggles and hit
        self.recalling = 0 if hit else max(self.recalling - 1, 0)
        if not self.recalling:
            self.focus = -1
        if h.confirmed:
            self.bout = (self.bout + 1) % BOUT
            self.rest = 0.0 if self.bout else REST / max(h.interest, BORED)
        if h.confirmed and hit and h.interest <= BORED:
            h.due = self.now + RECHECK
        elif h.failures > min(h.hits, 1 if h.confirmed else 3) and not again:
            # The last effect may not have passed, or be hidden.
            h.due = self.now + (RECHECK if progress.result is Result.VOID else RETRY)
        if learning:
            self._learn(h, progress)
        standing = int(h.confirmed) if h in self.hypotheses else -1
        self._report = TrialReport(h.number, int(progress.result or 0), standing, *h.row(self.tick))

    def _learn(self, h: Hypothesis, progress: TrialStep) -> None:
        given, result = self.given, progress.result
        if result in (Result.HIT, Result.MISS):
            chance = self._chance(h, progress.seen.change if progress.seen else h.change)
            h.weigh(result is Result.HIT, chance, given.evidence + HEADROOM)
        if progress.seen:
            h.refine(
                Pose(*self.trial.aim.tolist()), *progress.seen, self.now - self.trial.landed_at
            )
            h.interest *= given.habituation if h.confirmed else 1
        elif result is Result.UNASKED:
            h.evidence -= UNASKED
        if h.confirmed:
            if h.evidence < 0:
                self._drop(h)
        elif h.evidence >= given.evidence and h.hits > h.misses and h.real:
            self._confirm(h)
        elif h.spent:
            self._drop(h)

    def _chance(self, h: Hypothesis, change: float) -> float:
        """Of a hit by coincidence. The rate is doubled, as trials can fall in with a rhythm."""
        rate = 2 * self.base_rates.rate(h.effect, change, besides=1 + h.hits + min(h.repeats, 1))
        return min(max(-math.expm1(-rate * self.trial.exposure(h)), LEAST_CHANCE), 0.95)

    def _confirm(self, h: Hypothesis) -> None:
        if len(skills := self.hypotheses.skills) == MAX_SKILLS:
            self._drop(min(skills, key=lambda skill: skill.fired_at))
        h.confirmed, h.touched_at, self.bout, self.rest = True, self.now, 0, 0.0
        self.skilled = True
        self.base_rates.forget(h.effect)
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
