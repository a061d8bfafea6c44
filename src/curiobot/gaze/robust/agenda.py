"""What to do next: try the most promising guess, practise a skill, or leave the gaze free."""

import math

from curiobot.core.state import Stateful
from curiobot.gaze.robust.effects.known import FEW, Effects
from curiobot.gaze.robust.effects.noticing import ANY_SHAPE
from curiobot.gaze.robust.repertoire import CONVINCING, LIKELY, Repertoire
from curiobot.gaze.robust.skills import Link
from curiobot.gaze.robust.trial import patience

WORTH = 0.03  # the appeal from which a guess is tried, when no time has lately been wasted
PATIENCE = 80.0  # ticks of fruitless trials, beyond half those of exploring, that double this
UNTRIED, PRESSING = 0.25, 0.6  # the most that is asked of a guess never tried, and of a good one
FLASH = 0.07  # and of one whose effect came once: each miss leaves fewer suspects
FRUITFUL, GOOD = 4.0, 6.0  # nats of support from which a hit is no waste, and a guess is good
TIRING = 0.8  # what each failure beyond its allowance leaves of its appeal
EAGER = 0.05  # the appeal from which it waits for the effect to pass
BOUT = 100  # ticks of practice
REST = 30, 15  # ticks of exploring after each bout, and more for each skill up to eight


class Agenda(Stateful):
    remembers = ("wasted", "bout_at")

    def __init__(self, effects: Effects, repertoire: Repertoire) -> None:
        self.effects, self.repertoire = effects, repertoire
        self.wasted = self.bout_at = 0.0  # ticks: spent on fruitless trials; practice starts

    def spend(self, ticks: float, guessing: bool, skilled: bool) -> None:
        """A guess costs twice as much once there is a skill that could be practised instead."""
        self.wasted = max(self.wasted + ticks * (1 + skilled if guessing else -0.5), 0.0)
        if guessing and self.bout_at < self.effects.now < self.bout_at + BOUT:
            self.bout_at += ticks  # practice is put off, and not cut short

    def refund(self, guess: Link, ticks: float) -> None:
        """For a trial that took so long, and hit."""
        if guess.support > FRUITFUL:
            self.wasted = max(self.wasted - 2 * ticks, 0.0)

    def choose(self, learning: bool) -> Link | None:
        if learning:
            self.repertoire.reconsider()
            worthy = (g for g in self.repertoire.guesses if self._appeal(g) > self._enough(g))
            if guess := max(filter(self._is_ready, worthy), key=self._appeal, default=None):
                return guess
        now, skills = self.effects.now, self.repertoire.skills
        if now > self.bout_at + BOUT:
            self.bout_at = now + REST[0] + REST[1] * min(len(skills), 8)
        if now < self.bout_at:
            return None
        # An effect that lasts leaves time to explore what it may have made possible.
        due = (s for s in skills if s.due <= now and (self._is_ready(s) or not self._enables(s)))
        if any(self.effects[number].passes for number in self.repertoire.lit()):
            due = (s for s in due if self._enables(s) or s.due < now - 3 * BOUT)
        return min(due, key=lambda skill: (self._must_wait(skill), skill.due), default=None)

    def _appeal(self, link: Link) -> float:
        """People fit a pattern twice by chance more often than a base rate allows."""
        effect = self.effects[link.effect]
        if not link.promise or (effect.moves and link.support < LIKELY):
            return 0.0
        prior = min(effect.prior / ANY_SHAPE, 1)
        if link.explained > 2 and effect.real:
            prior **= 0.3 if effect.moves or self.effects.crowd > FEW else 0
        if link.support < CONVINCING:  # bets that were lost there count against it
            prior *= math.exp(min(self.repertoire.wager.evidence(link, effect), 0))
        beyond = max(link.failures - self.repertoire.allowance(link), 0)
        return link.promise * prior * TIRING**beyond

    def _enough(self, guess: Link) -> float:
        enough = WORTH * 2 ** min(self.wasted / PATIENCE, 9)
        if self.repertoire.is_unexplained_flash(guess):
            return min(enough, FLASH)
        if guess.explained < 2:
            return min(enough, PRESSING if guess.trials or guess.failures else UNTRIED)
        return min(enough, PRESSING) if guess.support > GOOD else enough

    def _is_ready(self, link: Link) -> bool:
        effect, now = self.effects[link.effect], self.effects.now
        if link.due > now or link.toggles or not effect.left(now):
            return link.due <= now
        soon = not effect.lingers and now - effect.turned_at < patience(effect, self.effects.crowd)
        return soon and self._appeal(link) > EAGER

    def _enables(self, link: Link) -> bool:
        return self.effects[link.effect].enables

    def _must_wait(self, link: Link) -> bool:
        return self.effects[link.effect].left(self.effects.now) > 0 and not link.toggles
