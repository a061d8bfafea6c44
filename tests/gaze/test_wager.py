"""The bet on a look at a random moment: worked by hand, and against rhythms that try to win it."""

import math

import numpy as np
import pytest

from curiobot.gaze.robust import wager as rules
from curiobot.gaze.robust.effects.effect import Effect
from curiobot.gaze.robust.skills import Link
from curiobot.gaze.robust.wager import STAKE, Wager
from curiobot.gaze.settings import Skills


def table(seed=0, **guess):
    link = Link(0, number=1, explained=2, **({"latest": 2} | guess))
    return Wager(Skills(pause=6), np.random.default_rng(seed)), link, Effect(0, 0.2, 0.1, 0.05, 0.5)


def hit(wager, guess, effect, lag=0, blind=3):
    effect.turns, effect.turned_at, effect.blind = effect.turns + 1, 100 + lag, blind
    wager.win(guess, effect, landed_at=100)
    guess.hits += 1


def test_a_hit_pays_its_own_chance_over_that_of_a_look_at_random():
    wager, guess, effect = table(earliest=3, latest=12)  # any of 12 ticks, but for the tails
    pause = wager.pause(guess, effect)
    rate = (1 + max(pause - 12 - rules.TURNS, 0) / 50) / 50  # pauses last up to 5 times 10 ticks
    hit(wager, guess, effect, lag=6, blind=1)
    chance = (1 - 2 * 0.03 / math.sqrt(12)) / 12
    assert guess.wealth == pytest.approx(1 - STAKE + STAKE * chance / rate)


def test_a_miss_costs_nothing_if_the_next_look_brings_the_effect():
    wager, guess, effect = table()
    wager.pause(guess, effect)
    wager.miss()
    wager.call_off()
    wager.pause(guess, effect)
    hit(wager, guess, effect)
    assert guess.wealth > 2 and not wager.lent.any()


def test_an_onset_before_the_look_loses_even_if_another_follows_it():
    wager, guess, effect = table(wealth=100.0)
    wager.pause(guess, effect)
    effect.turns += 2
    hit(wager, guess, effect)
    assert guess.wealth == pytest.approx(100 * (1 - STAKE))


def test_a_loan_counts_against_other_effects_nearby_and_not_those_far_off():
    wager, guess, effect = table()
    wager.pause(guess, effect)
    wager.lose(guess, effect)
    near, far = (Effect(1, pan, 0.1, 0.05, 0.5) for pan in (0.3, -0.6))
    assert wager.evidence(Link(1), near) == pytest.approx(-math.log(1 + STAKE))
    assert (guess.wealth, wager.evidence(Link(1), far)) == (1, 0)


@pytest.mark.parametrize("earliest, latest, blind", [(0, 2, 3), (8, 9, 1), (5, 17, 1)])
@pytest.mark.parametrize("onset", [4, 10, 16, 25, 40, 70, 120])
def test_no_time_of_onset_makes_money(onset, earliest, latest, blind):
    """The effect comes so many ticks after it last passed, whatever the gaze does."""
    wager, _, _ = table(seed=onset)
    wealths = []
    for _ in range(1500):
        _, guess, effect = table(earliest=earliest, latest=latest, blind=blind, wealth=1e6)
        now = 0.0
        while (landed := now + wager.pause(guess, effect) + 3) + latest + 1 < onset:
            wager.miss()
            now = landed + latest + 1 + 4  # it watches in vain, and turns away
        if onset > landed - blind:
            lag = max(math.ceil(onset - landed), 0)
            hit(wager, guess, effect, lag, blind if lag == 0 else 1)
        else:
            wager.lose(guess, effect)
        wealths.append(guess.wealth / 1e6)
    assert np.mean(wealths) < 1.15  # three standard errors


@pytest.mark.parametrize(
    ("record", "credit"),
    [({}, 3), ({"uneven": 1.0}, 0), ({"trials": 9}, 3 - 3 * rules.MISS), ({"trials": 30}, 0)],
)
def test_a_calm_history_earns_no_credit_in_a_rhythm_and_less_after_misses(record, credit):
    wager, guess, effect = table(**{"support": 25, "hits": 4, "trials": 4, "uneven": 9.0} | record)
    assert wager.evidence(guess, effect) == pytest.approx(credit)
