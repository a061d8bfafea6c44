"""The reward stage that asks "did I do that?", finds out by experiment, and keeps the answers."""

from collections.abc import Callable

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.core.user_part import UserPart
from curiobot.gaze.robust.agenda import Agenda
from curiobot.gaze.robust.coverage import Coverage
from curiobot.gaze.robust.effects.effect import HISTORY
from curiobot.gaze.robust.effects.following import observe
from curiobot.gaze.robust.effects.known import Effects
from curiobot.gaze.robust.repertoire import Repertoire
from curiobot.gaze.robust.skills import NONE, Link
from curiobot.gaze.robust.trial import Phase, Result, Trial
from curiobot.gaze.robust.wager import Wager
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import (
    FIELD,
    TICK,
    Cue,
    Intent,
    Reward,
    RewardModel,
    TrialReport,
    View,
)

STRIKING = 0.3  # a fainter change than this is less of a surprise, in proportion
SECOND_LOOK = 0.25  # the prior from which a new change holds the gaze for a tick
SPARE = 7  # ticks that a needed effect must still last, for the next look to come in time
LONGEST_TASK = 400  # ticks
CROWD = 0.03  # share of the view that changes, from which people are taken to be in it
RECALL_TRIES = 4
AWAY, RETURNING = 1, 2  # the legs of an errand
NO_REPORT = TrialReport()


def _is_crowded(motion: Map) -> bool:
    return CROWD < int(np.count_nonzero(motion)) / motion.size < 1


class CausalSearch(Stateful):
    """`other` is a reward model whose reward is to take the place of this one's."""

    remembers = (
        *("effects", "repertoire", "coverage", "trial", "other", "table", "untried", "turned"),
        *("directed", "errand", "goal", "pressing", "begun_at", "under_way", "recalling"),
        *("agenda", "held_until"),
    )

    def __init__(
        self,
        settings: GazeSettings,
        rng: np.random.Generator,
        other: Callable[..., RewardModel] | None = None,
    ) -> None:
        self.other = UserPart(other(settings, rng), {"reward": Reward}) if other else None
        self.effects, self.coverage = Effects(settings), Coverage(settings)
        self.wager = Wager(settings.skills, rng)
        self.repertoire = Repertoire(settings, self.effects, self.coverage, self.wager)
        self.agenda = Agenda(self.effects, self.repertoire)
        self.trial = Trial(settings, self.effects, rng)
        self.table, self.untried = self.repertoire.table(TICK), np.ones(FIELD, np.float32)
        self.turned = True  # since the last frame at rest
        self.directed = False  # the last saccade was its own, and not a free look
        self.errand = np.zeros(3)  # its leg, and the pan and tilt to return to
        # The numbers of the link that is being pursued, and of the one on trial for its sake.
        self.goal = self.pressing = 0
        self.begun_at, self.under_way = 0.0, False  # when the goal was set; it has had a look
        self.recalling = 0  # tries left
        self.held_until = 0.0  # the tick from which the gaze is free again

    def step(
        self, motion: Map, before: Map, seen: Map, zoom: Map, cue: Cue, view: View
    ) -> tuple[Reward, Intent, TrialReport, Map, Map]:
        if view.gap:
            self.effects.skip()
            self.trial.phase, self.turned, self.begun_at = Phase.IDLE, True, self.effects.now
            self.goal = self.goal if self.recalling else 0
            self.wager.call_off()
        self.effects.advance(cue.ticks, view.pose)
        if cue.recall and (skill := self.repertoire.for_place(Pose(*cue[-2:]))):
            self._pursue(skill)
            self.recalling = RECALL_TRIES
        guessing = bool(self.goal) and not self.repertoire[self.goal].confirmed
        self.agenda.spend(cue.ticks, guessing, skilled=bool(self.table[0].any()))
        reward, target, report = Reward(), None, NO_REPORT
        self.effects.refocus(zoom.item())
        if not view.moved:
            reward = self._observe(motion, before, seen, view)
            target, report = self._act(cue, view)
            target = target or self._look_back(view.pose)
            self.directed = target is not None
            if report.outcome == Result.HIT:
                reward = Reward(report.interest, report.effect_pan, report.effect_tilt)
            self.turned = False
        elif seen.any():  # a late frame, of the last fixation
            reward = self._observe(motion, before, seen, view)
            self.trial.glimpse()
        else:
            self.turned = True
        if self.other:
            (reward,) = self.other.step(motion, view)
        busy = bool(self.goal) or self.effects.now < self.held_until
        if not (busy or view.moved):
            buttons, crowd = self.repertoire.buttons(), motion if _is_crowded(motion) else None
            self.untried = self.coverage.untried(view.pose, self.repertoire.lit(), buttons, crowd)
        counts = sum(g.promise > 0 for g in self.repertoire.guesses), len(self.repertoire.skills)
        intent = Intent(busy, target is not None, *(target or (0.0, 0.0)), *counts)
        return reward, intent, report, self.table, self.untried

    def _observe(self, motion: Map, before: Map, seen: Map, view: View) -> Reward:
        now = self.effects.now
        new = observe(self.effects, motion, before, seen, view.pose, self.turned, view.learning)
        if self.turned and not self.directed:
            self.effects.drawn[int(now) % HISTORY] = True
        if self.turned and view.learning and not self.errand.any():
            self.coverage.add(view.pose, self.repertoire.lit(), now, _is_crowded(motion))
        if not self.goal and self.repertoire.in_doubt(view.pose):
            self.held_until = now + 0.5
        if new:
            self.repertoire.admit(new, sparing=self.goal)
            if new.prior > SECOND_LOOK and now > self.held_until + 2:  # does it stay put?
                self.held_until = now + 1
            return Reward(min(abs(new.change) / STRIKING, 1.0) * new.prior, *new.place)
        return Reward()

    def _act(self, cue: Cue, view: View) -> tuple[Pose | None, TrialReport]:
        report = NO_REPORT
        for _ in range(2):  # one trial may end, and the next begin
            if not self.goal and self.effects.now >= self.held_until:
                self._pursue(self.agenda.choose(view.learning))
            if self.wager.guess not in (0, self.goal):
                self.repertoire.forfeit(self.wager.guess)
            if self.goal and (self.trial.phase == Phase.IDLE or self._has_lapsed()):
                self._begin_next()
            if self.trial.phase == Phase.IDLE:
                break
            link, buttons = self.repertoire[self.pressing], self.repertoire.buttons()
            outcome = self.trial.step(link, view.pose, cue.latency * cue.ticks, buttons)
            if not isinstance(outcome, Result):
                return outcome, report
            if report.outcome:  # a step has room for one report, so it is tried again
                break
            report = self._conclude(link, outcome, view.learning, cue.tick)
        return None, report

    def _look_back(self, gaze: Pose) -> Pose | None:
        """After a free look, see whether a lost effect has come out of sight, and then return."""
        if self.goal or self.effects.now < self.held_until:
            self.errand *= not self.goal
            return None
        if not (self.turned or self.errand[0] == AWAY):
            return None
        if self.errand[0] == AWAY:
            self.errand[0] = RETURNING
            return Pose(*self.errand[1:].tolist())
        self.errand[:] = 0
        if self.directed or not (lost := self.repertoire.lost()):
            return None
        self.errand[:] = AWAY, *gaze
        return lost.place

    def _pursue(self, link: Link | None) -> None:
        self.goal, self.trial.phase = link.number if link else 0, Phase.IDLE
        self.begun_at, self.under_way, self.recalling = self.effects.now, False, 0
        self.wager.call_off()

    def _has_lapsed(self) -> bool:
        """Whether what the next look needs has gone off during the wait for it."""
        link, now = self.repertoire[self.pressing], self.effects.now
        first = self.repertoire.for_effect(link.needs)
        waiting = self.trial.phase == Phase.WAITING and not self.trial.pausing
        if not (waiting and first) or self._is_lit(link):
            return False
        return self.effects[first.effect].left(now) < SPARE

    def _is_lit(self, link: Link) -> bool:
        left = self.effects[link.effect].left(self.effects.now)
        return left > 0 and not (link.toggles or self._renews(link))

    def _renews(self, link: Link) -> bool:
        """A recall does not wait long for its effect to pass."""
        asked = self.recalling > 0 and link.number == self.goal and not link.toggles
        return asked and self.effects[link.effect].left(self.effects.now) > SPARE

    def _begin_next(self) -> None:
        """Begin the first link of the goal's chain that is still to do, unless it must wait."""
        now, link = self.effects.now, self.repertoire[self.goal]
        chain = [link]
        while len(chain) <= len(self.repertoire.skills):
            if chain[-1].needs == NONE or self._is_lit(chain[-1]):
                break
            if not (first := self.repertoire.for_effect(chain[-1].needs)):
                self._give_up(link)
                return
            if self.effects[first.effect].left(now) >= SPARE:
                break
            chain.append(first)
        other = self.repertoire.for_effect(link.without)
        if other and self.effects[other.effect].left(now) and not self.under_way:
            if not other.toggles:
                link.due = now + 3
                self._pursue(None)
                other.hold_back(now + self.effects[other.effect].left(now))
                return
            chain.append(other)
        if now - self.begun_at > LONGEST_TASK:
            self._give_up(link)
            return
        pause, effect = 0.0, self.effects[link.effect]
        if chain[-1] is not other and not link.confirmed and self.wager.is_due(link, effect):
            # The pause comes before the whole chain, with the goal's own effect in sight.
            chain, pause = [link], self.wager.pause(link, effect)
        self.trial.begin(pause, self._renews(chain[-1]))
        self.pressing = chain[-1].number

    def _give_up(self, link: Link) -> None:
        link.hold_back(self.effects.now + LONGEST_TASK)
        self._pursue(None)

    def _settle(self, guess: Link, result: Result) -> None:
        effect = self.effects[guess.effect]
        if result is Result.HIT:
            self.wager.win(guess, effect, self.trial.landed_at)
        elif result is Result.MISS:
            self.wager.miss()
        elif result is Result.UNASKED:
            self.wager.lose(guess, effect)

    def _conclude(self, link: Link, result: Result, learning: bool, tick: float) -> TrialReport:
        goal, hit, now = self.repertoire[self.goal], result is Result.HIT, self.effects.now
        was_a_skill = link.confirmed
        if hit and not was_a_skill:
            self.agenda.refund(link, now - self.begun_at)
        if self.trial.renews and hit:
            self._pursue(None)
            return NO_REPORT
        if link is goal and learning and not was_a_skill:
            self._settle(link, result)
        report = self.repertoire.record(link, result, learning, tick)
        self.table = self.repertoire.table(tick) if learning else self.table
        undone = link.toggles and not self.effects[link.effect].on
        self.under_way = True
        done = link is goal and hit and not (undone and self.recalling)
        if done and self.recalling and link.toggles:  # practice would switch it off again
            link.hold_back(now + LONGEST_TASK)
        self.recalling = 0 if done else max(self.recalling - (not hit), 0)
        if goal not in self.repertoire.links or not (self.recalling or (hit and not done)):
            goal.hold_back(link.due)
            if link.confirmed and not (was_a_skill or link.echo):
                self.agenda.bout_at = now
            self._pursue(None)
        return report
