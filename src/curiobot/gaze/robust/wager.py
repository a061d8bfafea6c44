"""The test that a guess must pass: a bet that its effect's next onset will follow a look.

The look comes at a random moment. An effect that does not answer to the gaze cannot foresee that,
whatever its own rhythm. So if looks come at the rate q, the chance that its onset falls in the
ticks where it was found is q times their number. A guess stakes a share b of its wealth on its own
chance p of those ticks (Shafer 2021, Testing by betting), and is left with

    1 - b + b · p / (q · ticks)    if the onset follows a look
    1 - b                          if it comes unasked, or the looks are given up.

By chance alone, wealth reaches W at most 1 / W of the time (Ville's inequality). A guess that
falls below 1 is lent the rest. Each loan is another try for chance, and so counts against every
guess about that part of the room.
"""

import math
from itertools import product

import numpy as np

from curiobot.core.state import Stateful
from curiobot.gaze.robust.effects.effect import Effect
from curiobot.gaze.robust.skills import Link
from curiobot.gaze.settings import Skills
from curiobot.gaze.signals import TICK

STAKE = 0.88
PATIENT = 5.0  # the longest pause over the ticks in which a hit may come: near the fastest growth
SHORTEST = 14.0  # ticks, the least that the longest pause is
TURNS = 8  # ticks that a trial spends on its two saccades, at the least
AS_BEFORE = 0.65  # the chance that a steady lag is as it last was
LONG_SHOT = 0.4  # the promise below which a first try is not worth a bet
CREDIT, FOR_SUPPORT = 3.0, (10.0, 20.0)  # nats that the rest of its history may add, and for what
MISS = 0.4  # nats of those that each miss after the second costs, since it moved the aim
UNEVEN = 2.0, 5.0  # ticks by which onsets must stray from a rhythm, for any of that and for all
WARD = math.radians(15)  # the side of a part of the room


class Wager(Stateful):
    remembers = ("guess", "longest", "rate", "turns", "missed", "lent")

    def __init__(self, given: Skills, rng: np.random.Generator) -> None:
        self.given, self.rng = given, rng  # the stream is the trial's, which saves it
        self.guess = 0  # the number of the one whose bet is open
        self.longest = 0.0  # ticks that its pauses may last
        self.rate = 0.0  # q, a tick; zero until the next pause is drawn
        self.turns = 0  # how often the effect will have turned, if it does only as it is asked to
        self.missed = False
        self.lent = np.zeros((round(math.tau / WARD), round(math.pi / WARD) + 1))  # by pan and tilt

    def evidence(self, guess: Link, effect: Effect) -> float:
        """The logarithm of the odds against coincidence.

        A bet takes no account of how calm the place has been, so that adds a little, unless
        the effect keeps a rhythm, into which trials fall.
        """
        lent = self.lent[_ward(effect.pan, effect.tilt)]
        misses = 0 if effect.moves else guess.trials - guess.hits  # a person does not always answer
        credit = CREDIT - MISS * max(misses - 2, 0)
        credit = np.interp(guess.support, FOR_SUPPORT, (0, max(credit, 0)))
        credit *= np.interp(guess.uneven, UNEVEN, (0, 1))
        return math.log(guess.wealth / (1 + lent)) + float(credit)

    def is_due(self, guess: Link, effect: Effect) -> bool:
        """Whether its next look needs a pause."""
        worthwhile = self.guess or guess.explained > 1 or guess.promise > LONG_SHOT
        unproven = self.evidence(guess, effect) < self.given.evidence
        return bool(worthwhile and unproven and not self.rate)

    def pause(self, guess: Link, effect: Effect) -> float:
        """Open a bet, unless a miss has left one open, and draw the ticks until the look."""
        if not self.guess:
            width = guess.latest - guess.earliest + 1 if _varies(guess) else guess.blind
            most = max(self.given.pause / TICK, PATIENT / 2 * width)  # with less it could not win
            longest = min(PATIENT * width, most) * (guess.explained > 1)
            self.guess, self.longest, self.missed = guess.number, max(longest, SHORTEST), False
            self.turns = effect.turns + 1 + (effect.on and not guess.toggles)
        pause = self.rng.uniform(0, self.longest)
        # By the time of a late look, an early one could have missed and been made again.
        spare = (self.longest if self.missed else pause) - guess.latest - TURNS
        self.rate = (1 + max(spare, 0) / self.longest) / self.longest
        return pause

    def miss(self) -> None:
        self.rate, self.missed = 0.0, True

    def win(self, guess: Link, effect: Effect, landed_at: float) -> None:
        lag, ticks = effect.turned_at - landed_at, max(effect.blind, 1.0)
        if self.guess:
            # The gaze enters a button up to two ticks before it comes to rest.
            chance = _share(lag, ticks, guess.earliest - 3, guess.latest)
            if guess.hits and not _varies(guess):
                same = _share(lag, ticks, guess.came - guess.blind, guess.came, tails=0.15)
                chance += AS_BEFORE * (same - chance)
            asked = self.rate and effect.turns == self.turns
            self._settle(guess, effect, chance / min(self.rate * ticks, 1) if asked else 0.0)
        guess.came, guess.blind = lag, ticks

    def lose(self, guess: Link, effect: Effect) -> None:
        if self.guess:
            self._settle(guess, effect, 0.0)

    def call_off(self) -> None:
        """For a trial that could not be carried out. What has already missed is still owed."""
        self.guess, self.rate = self.guess * self.missed, 0.0

    def _settle(self, guess: Link, effect: Effect, odds: float) -> None:
        wealth = guess.wealth * (1 - STAKE + STAKE * odds)
        guess.wealth, self.guess, self.rate = max(wealth, 1.0), 0, 0.0
        for pan, tilt in product((-WARD / 2, WARD / 2), repeat=2):  # it may lie on a border
            self.lent[_ward(effect.pan + pan, effect.tilt + tilt)] += guess.wealth - wealth


def _varies(guess: Link) -> bool:
    return guess.latest - guess.earliest > 7


def _share(end: float, ticks: float, first: float, last: float, tails: float = 0.03) -> float:
    """The chance of the `ticks` before `end`, if all from `first` to `last` are as likely."""
    tails /= math.sqrt(last - first)
    knots = (first - 1, first, last, last + 1), (0, tails, 1 - tails, 1)
    return float(np.diff(np.interp([end - ticks, end], *knots))[0])


def _ward(pan: float, tilt: float) -> tuple[int, int]:
    rows = round(math.pi / WARD)
    return round(pan / WARD) % (2 * rows), min(max(round(tilt / WARD + rows / 2), 0), rows)
