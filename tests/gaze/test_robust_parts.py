"""The robust preset's parts, each against what geometry or arithmetic says."""

import math

import numpy as np
import pytest

from curiobot.core.geometry import Pose
from curiobot.gaze import GazeAgent, retina
from curiobot.gaze.geometry import lens_of, pixel_of
from curiobot.gaze.robust.coverage import Coverage
from curiobot.gaze.robust.frame_timing import FrameClock
from curiobot.gaze.robust.vision.alignment import differences
from curiobot.gaze.robust.vision.change import ChangeDetector, smoothed
from curiobot.gaze.robust.vision.memory import RoomLight
from curiobot.gaze.robust.vision.patches import Changes
from curiobot.gaze.robust.vision.patterns import measure, pattern_of
from curiobot.gaze.signals import PERIPHERY, View
from curiobot.worlds.footage import load_footage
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
        compared, studio.gain = detector.step(retina.periphery(studio.frame()), view), gain
    return compared, pixel_of(LENS, view.pose, Pose(*np.radians(studio.lamp)))


@pytest.mark.parametrize("seed", range(6))
def test_a_turn_with_backlash_and_a_new_exposure_changes_nothing(seed):
    (motion, _, _), _ = across_a_turn(seed, lit=0, gain=1.25, error=0.8)
    assert np.abs(motion).max() < SETTINGS.skills.faintest


@pytest.mark.parametrize("seed", range(6))
def test_a_light_that_came_on_during_a_turn_is_seen_where_it_is(seed):
    compared, lamp = across_a_turn(seed, lit=1, gain=0.8)
    patch = Changes(*compared, 0.07, True).patches()[0]
    assert patch.change > 0.2 and math.dist((patch.row, patch.column), lamp) <= 2.5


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


AHEAD = Pose(0.0, 0.0)
ROWS, COLUMNS = np.indices(PERIPHERY)


def wall():
    return smoothed(retina.periphery(load_footage("brick").frames[0])) * np.float32(0.7)


def lit_by_a_lamp(picture, level=1.0, sigma=4):
    glow = np.exp(-((ROWS - 25) ** 2 + (COLUMNS - 30) ** 2) / (2 * sigma**2))
    return np.float32(picture * (1 + 0.7 * level * glow[..., None]))


def with_a_figure(picture, column):
    figure, picture = retina.periphery(load_footage("coffee").frames[0]), picture.copy()
    picture[10:50, column : column + 20] = smoothed(figure)[10:50, 20:40]
    return picture


def patches_between(before, seen):
    return Changes(differences(before, seen, 0.045, 0), before, seen, 0.07, True).patches()


@pytest.mark.parametrize("sigma", [2, 4, 9])
def test_a_lamp_of_any_size_is_one_patch_and_like_a_lamp(sigma):
    (patch,) = patches_between(wall(), lit_by_a_lamp(wall(), sigma=sigma))
    assert math.dist((patch.row, patch.column), (25, 30)) < 1.5
    assert patch.likeness > 0.8


def test_a_lamp_is_told_from_a_figure_beside_it():
    seen = with_a_figure(lit_by_a_lamp(wall()), 38)
    lamp, figure = patches_between(wall(), seen)  # they touch, so the second holds both
    assert math.dist((lamp.row, lamp.column), (25, 30)) < 1.5 and figure.radius > 2 * lamp.radius
    assert figure.likeness < 0.1


@pytest.mark.parametrize("seed", range(8))
def test_a_pattern_reads_the_level_at_any_exposure_unless_it_is_hidden(seed):
    (patch,) = patches_between(wall(), lit_by_a_lamp(wall()))
    pattern, rng = pattern_of(patch, LENS, AHEAD), np.random.default_rng(seed)
    level, exposure, lens = rng.uniform(0, 1), rng.uniform(0.7, 1.2), np.array(LENS[2:])
    seen = np.roll(lit_by_a_lamp(wall(), level) * np.float32(exposure), rng.integers(-1, 2), 1)
    found, misfit = measure(pattern, seen, AHEAD.optical_axes(), lens, 2)
    assert found == pytest.approx(level, abs=0.1) and misfit < 0.2
    assert measure(pattern, with_a_figure(seen, 20), AHEAD.optical_axes(), lens, 2)[1] > 0.3


def test_the_rooms_light_is_told_from_an_exposure_that_adapts():
    def step(brightness, gain):
        light = RoomLight()
        for _ in range(20):
            light.step(np.full((6, 8, 3), 0.4, np.float32), 1.0, turned=False)
        return light.step(np.full((6, 8, 3), brightness, np.float32), gain, turned=True)

    assert step(0.32, gain=1.3) == 0  # a darker view, which the exposure has half made up for
    assert step(0.52, gain=1.3) == pytest.approx(math.log(1.3), abs=0.05)
    assert step(0.3, gain=0.75) == pytest.approx(math.log(0.75), abs=0.05)


@pytest.mark.parametrize("keyframes", [0, 64])
def test_a_change_out_of_view_is_seen_on_turning_back(keyframes):
    studio = Studio(1, "brick", size=(160, 120))
    detector = ChangeDetector(GazeAgent(settings={"change.keyframes": keyframes}).settings)
    for aside, level in (0, 0), (-25, 0), (-45, 1), (2, 1):
        studio.shots[0] = (gaze := np.add(studio.lamp, (aside, 0))), level
        view = View(0, *np.radians(gaze), False, False, True)
        detector.skip(view)
        motion, _, _ = detector.step(retina.periphery(studio.frame()), view)
    assert (motion.max() > 0.2) == (keyframes > 0)


@pytest.mark.parametrize("fov", [(47, 37), (56, 44), (40, 31)])
def test_the_field_of_view_is_measured(fov):
    agent = GazeAgent(settings={"camera.fov_x": 47, "camera.fov_y": 37})
    studio = Studio(1, "astronaut", fov=fov, trigger="none")
    studio.run(agent, 150)
    zoom = agent.step(studio.frame(), *np.radians(studio.head)).signals["zoom"].item()
    true = math.tan(math.radians(47 / 2)) / math.tan(math.radians(fov[0] / 2))
    assert zoom == pytest.approx(true, rel=0.06)


def test_a_place_is_untried_again_while_another_effect_is_on():
    coverage = Coverage(SETTINGS)
    for now in range(3):
        coverage.add(AHEAD, [], now, crowded=False)
    alone, enabled = (coverage.untried(AHEAD, lit, [], None) for lit in ([], [7]))
    assert alone[18, 23] == pytest.approx(4**-3.5, rel=0.05) and alone[18, 30] > 0.99
    assert enabled[18, 23] == 0.5
