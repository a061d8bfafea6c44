"""The table of hypotheses, against arithmetic and a plain count."""

import math

import numpy as np
import pytest

from curiobot.gaze.geometry import directions
from curiobot.gaze.robust import evidence
from curiobot.gaze.robust.effects.effect import HISTORY, OFF, ON, UNSEEN
from curiobot.gaze.robust.evidence import DWELLS, RADII, Outcomes, Table
from curiobot.gaze.robust.skills import LEAST_CHANCE, RELIABLE, SKILL_TABLE, Link, skills_in

ALWAYS, NO_THINGS = np.ones(HISTORY, bool), np.zeros((0, 3))


def test_a_press_counts_by_what_was_next_seen():
    history = np.full(HISTORY, OFF, np.int8)
    history[100:104], history[104:110], history[200:300] = UNSEEN, ON, UNSEEN
    ratios = Outcomes(history, lasts=8, toggles=False).ratios(rate=0.001)
    chance = 1 - math.exp(-0.001 * 5)
    assert ratios[102] == pytest.approx(1 - RELIABLE + RELIABLE / chance, rel=1e-4)
    assert ratios[50] == pytest.approx(1 - RELIABLE)  # it was seen not to come
    assert ratios[[107, 220]] == pytest.approx(1, abs=1e-3)  # it was on already; nobody looked


def test_either_change_of_a_toggle_is_a_hit():
    history = np.full(HISTORY, OFF, np.int8)
    history[100:400] = ON
    ratios = Outcomes(history, lasts=0, toggles=True).ratios(rate=0.001)
    hit = 1 - RELIABLE + RELIABLE / (1 - math.exp(-0.001))
    assert ratios[[100, 250, 400]] == pytest.approx([hit, 1 - RELIABLE, hit], rel=1e-4)


def wandering(seed, button, lags=(2, 3)):
    """Random looks of 5 ticks. A lamp comes on 2 ticks after one within 3.5° of `button`."""
    rng = np.random.default_rng(seed)
    path = directions(*np.repeat(rng.uniform(-0.3, 0.3, (2, HISTORY)), 5, axis=1)[:, :HISTORY])
    inside = path @ directions(*np.array(button)) > math.cos(math.radians(3.5))
    history = np.full(HISTORY, OFF, np.int8)
    for entry in np.flatnonzero(inside[1:] & ~inside[:-1]) + 1:
        history[entry + rng.integers(*lags) :][:3] = ON
    return path, Outcomes(history, lasts=3, toggles=False)


@pytest.mark.parametrize("seed", range(4))
def test_looks_that_were_no_tests_find_the_middle_of_a_button(seed):
    path, outcomes = wandering(seed, button := (0.1, -0.05))
    table = Table(path, NO_THINGS, outcomes, ALWAYS, rate=1e-3, longest=15)
    cell, radius, dwell = np.unravel_index(table.odds.argmax(), table.odds.shape)
    assert table.cells[cell] @ directions(*np.array(button)) > math.cos(math.radians(1.2))
    assert (RADII[radius], DWELLS[dwell]) == (pytest.approx(math.radians(3.5)), 0)
    assert table.by_lag[cell].argmax() == 2 and not len(table.unexplained())


@pytest.mark.parametrize("seed", range(4))
def test_a_lamp_that_follows_another_gaze_has_no_evidence(seed):
    (path, _), (_, outcomes) = wandering(seed, (0, 0)), wandering(seed + 10, (0, 0))
    table = Table(path, NO_THINGS, outcomes, ALWAYS, 1e-2, 15)
    assert table.odds.sum() < 3 and len(table.unexplained()) > len(outcomes.onsets) / 2


@pytest.mark.parametrize("seed", range(4))
def test_a_lag_that_varies_is_told_from_one_that_does_not(seed):
    for lags, varies in ((8, 9), False), ((3, 13), True):
        path, outcomes = wandering(seed, (0.1, -0.05), lags)
        exact, loose = (
            Table(path, NO_THINGS, outcomes, ALWAYS, 1e-3, 15, spread).odds.sum()
            for spread in (evidence.EXACT, evidence.LOOSE)
        )
        assert (loose > exact) == varies and max(loose, exact) > 1e6


@pytest.mark.parametrize("seed", range(3))
def test_the_table_is_the_product_over_presses(seed):
    path, outcomes = wandering(seed, (0.1, -0.05))
    enabled, rng = np.arange(HISTORY) % 400 < 300, np.random.default_rng(seed)
    table, ratios = Table(path, NO_THINGS, outcomes, enabled, 1e-2, 3), outcomes.ratios(1e-2)
    for cell, radius, dwell in rng.permutation(np.argwhere(table.odds > 0))[:10]:
        inside = np.append(path @ table.cells[cell] > math.cos(RADII[radius]), False)
        stay = DWELLS[dwell]
        entries = [t for t in np.flatnonzero(inside) if not (t and inside[t - 1])]
        presses = [t for t in entries if inside[t : t + stay + 1].all() and enabled[t + stay]]
        total = 0.0
        for lag, prior in enumerate(table.lags[dwell]):
            due = [t + lag for t in presses if t + lag < HISTORY]
            total += prior * ratios[due].prod() * (ratios[due] > 1).any()
        prior = evidence.CELL_PRIOR * evidence.RADIUS_PRIOR[radius]
        assert table.odds[cell, radius, dwell] == pytest.approx(prior * total, rel=1e-3)


def test_a_skill_is_held_to_walds_ratio():
    skill = Link(0, evidence=10.0)
    skill.weigh(False, most=15)
    assert skill.evidence == pytest.approx(10 + math.log((1 - RELIABLE) / (1 - LEAST_CHANCE)))
    for _ in range(4):
        skill.weigh(True, most=15)
    assert skill.evidence == 15 and skill.reliability > RELIABLE


def test_needs_are_read_from_the_table_even_if_they_run_in_a_circle():
    table = np.zeros(SKILL_TABLE, np.float32)
    table[:3, 0], table[:3, -1] = (0.1, 0.2, 0.3), (0, 1, 2)
    first, second, third = skills_in(table)
    assert (first.needs, second.needs, third.needs) == ((), (first,), (second,))
    table[0, -1] = 3
    assert skills_in(table)[0].needs[0].needs[0].needs == ()
