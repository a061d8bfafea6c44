"""The robust preset's parts, each against what geometry or arithmetic says."""

import math
from dataclasses import replace

import numpy as np
import pytest

from curiobot.core.geometry import Pose
from curiobot.gaze import GazeAgent, retina
from curiobot.gaze.geometry import lens_of, pixel_of
from curiobot.gaze.robust.base_rates import BaseRates
from curiobot.gaze.robust.change import ChangeDetector
from curiobot.gaze.robust.frame_timing import FrameClock
from curiobot.gaze.robust.hypotheses import Hypothesis
from curiobot.gaze.robust.patches import centre_at, climb, scattered
from curiobot.gaze.signals import PERIPHERY, View
from tests.gaze.studio import Studio

SETTINGS = GazeAgent().settings
LENS = lens_of(PERIPHERY, SETTINGS.camera)


def across_a_turn(seed, lit, gain=1.0, error=0.0):
    """The change between two views of a studio; the second is `error` degrees off its pose."""
    studio, detector = (
        Studio(seed, "brick", size=(160, 120), vignette=0.2),
        ChangeDetector(SETTINGS),
    )
    gazes = studio.lamp + np.random.default_rng(seed).uniform(-9, 9, (2, 2))
    for gaze, level, off in (gazes[0], 0, 0), (gazes[1], lit, error):
        studio.shots[0] = gaze + off, level
        view = View(0, *np.radians(gaze), False, False, True)
        detector.skip(view)
        motion, studio.gain = detector.step(retina.periphery(studio.frame()), view), gain
    return motion, pixel_of(LENS, view.pose, Pose(*np.radians(studio.lamp)))


@pytest.mark.parametrize("seed", range(6))
def test_a_turn_with_backlash_and_a_new_exposure_changes_nothing(seed):
    motion, _ = across_a_turn(seed, lit=0, gain=1.25, error=0.8)
    assert np.abs(motion).max() < SETTINGS.skills.faintest


@pytest.mark.parametrize("seed", range(6))
def test_a_light_that_came_on_during_a_turn_is_seen_where_it_is(seed):
    motion, lamp = across_a_turn(seed, lit=1, gain=0.8)
    row, column, change = centre_at(motion, *np.unravel_index(motion.argmax(), PERIPHERY))
    assert change > 0.2 and math.dist((row, column), lamp) <= 2.5


@pytest.mark.parametrize(("period", "latency"), [(0.1, 0), (0.1, 0.2), (0.1, 0.5), (1 / 30, 0.3)])
def test_the_gate_measures_the_latency(period, latency):
    agent, studio = GazeAgent(), Studio(period=period, latency=latency, speed=200, trigger="none")
    studio.run(agent, 120)
    cue = agent.step(studio.frame(), *np.radians(studio.head), studio.time).signals["cue"]
    assert cue.latency == round(latency / period)


@pytest.mark.parametrize(("period", "ticks"), [(0.1, 1), (0.025, 0.25), (0.5, 1), (0, 1)])
def test_a_tick_is_a_tenth_of_a_second_or_a_longer_step(period, ticks):
    clock = FrameClock()
    assert [clock.step(period) for _ in range(60)][-1] == ticks
    assert clock.step(2 * period) == pytest.approx(2 * ticks if period else 1, rel=0.2)


def test_evidence_is_walds_log_likelihood_ratio():
    h = Hypothesis(0, 0, 0.1, 0.1, 0.5, 0, 0)
    for hit in True, True, False:
        h.weigh(hit, chance=0.05, most=15)
    assert h.evidence == pytest.approx(2 * math.log(0.75 / 0.05) + math.log(0.25 / 0.95))
    for _ in range(10):
        h.weigh(True, chance=0.05, most=15)
    assert (h.evidence, h.hits, h.misses) == (15, 12, 1)


def test_base_rates_go_by_direction_sign_and_size():
    rates, gaze, onsets = BaseRates(SETTINGS), Pose(0.3, -0.2), []
    for now in range(1, 801):
        motion = np.zeros(PERIPHERY, np.float32)
        motion[10:14, 60:64] = 0.1 * (now % 20 == 0)
        onsets += rates.step(motion, gaze, float(now), 1.0)
    place = LENS.pose_at(gaze, 61.5, 11.5)
    assert len(onsets) == 40 and onsets[0].place.angle_to(place) < math.radians(0.6)
    assert rates.rate(place, 0.1) == pytest.approx(1 / 20, rel=0.1)
    assert max(rates.rate(place, -0.1), rates.rate(place, 0.9), rates.rate(gaze, 0.1)) < 1e-3


def test_a_lamp_is_told_from_its_glow():
    motion = np.zeros(PERIPHERY, np.float32)
    motion[10:30, 10:30], motion[12:17, 22:27] = 0.1, 0.8
    row, column, change = centre_at(motion, 28, 11)
    assert math.dist((row, column), (14, 24)) <= 1 and change == pytest.approx(0.8)


def test_a_patch_ends_where_the_change_has_the_other_sign():
    motion = np.zeros(PERIPHERY, np.float32)
    motion[10:15, 10:15], motion[10:15, 15:20], motion[40, 40] = 0.2, -0.9, -0.3
    assert centre_at(motion, 10, 14) == pytest.approx((12, 12, 0.2))
    assert centre_at(motion, 10, 15) == pytest.approx((12, 17, -0.9))
    assert centre_at(motion, 40, 40) == pytest.approx((40, 40, -0.3))


def test_a_climb_reaches_a_near_peak_and_gives_up_on_a_far_one():
    heights = -np.hypot(*(np.indices((20, 20)) - 10)).astype(np.float32)
    assert climb(heights, 8, 12, 3) == (10, 10) and climb(heights, 4, 10, 3) == (4, 10)


def test_hits_among_scattered_changes_make_no_skill_unless_seen_at_rest():
    motion = np.zeros(PERIPHERY, np.float32)
    motion[10:30, 10:30] = 0.5
    assert not scattered(motion)
    motion[40::5, ::10] = 0.5
    assert scattered(motion)
    h = Hypothesis(0, 0, 0.1, 0.1, 0.8, 0, 0, hits=4)
    assert h.real and not replace(h, misfits=3).real and replace(h, misfits=3).spent
    assert replace(h, misfits=3, witnessed=2).real
