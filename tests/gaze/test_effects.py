"""Noticing effects among people and the camera's own flaws, on pictures made by hand."""

import math

import numpy as np
import pytest

from curiobot.core.geometry import Pose
from curiobot.gaze import GazeAgent
from curiobot.gaze.robust.causal_search import CausalSearch
from curiobot.gaze.robust.effects.effect import OFF, ON, Effect
from curiobot.gaze.robust.effects.following import observe
from curiobot.gaze.robust.effects.known import Effects
from curiobot.gaze.robust.skills import Link
from curiobot.gaze.robust.vision.alignment import differences
from curiobot.gaze.robust.vision.fixtures import Fixtures
from curiobot.gaze.robust.vision.patterns import measure, pattern_of
from tests.gaze.studio import Studio
from tests.gaze.test_robust_parts import (
    AHEAD,
    LENS,
    SETTINGS,
    lit_by_a_lamp,
    patches_between,
    wall,
    with_a_figure,
)

LAMP = LENS.pose_at(AHEAD, 30, 25)


class Stare:
    """Shows pictures to the effects, from a head that does not move."""

    def __init__(self, first):
        self.effects, self.last = Effects(SETTINGS), first
        self.show(first, 20)

    def show(self, picture, ticks=5):
        for _ in range(ticks):
            self.effects.advance(1, AHEAD)
            motion = differences(self.last, picture, 0.045, 0)
            observe(self.effects, motion, self.last, picture, AHEAD, False, True)
            self.last = picture

    def lamps(self):
        near = (e for e in self.effects.known if e.place.angle_to(LAMP) < math.radians(1.5))
        return [effect for effect in near if effect.prior > 0.7 and not effect.moves]


def test_a_lamp_that_burns_out_its_wall_is_still_like_a_lamp():
    bright = (wall() * np.float32([2.3, 2.5, 2.9])).clip(0, 0.9)
    (patch,) = patches_between(bright, lit_by_a_lamp(bright).clip(0, 1))
    assert patch.likeness > 0.5


def test_what_a_person_left_behind_does_not_hide_a_lamp():
    stare = Stare(with_a_figure(wall(), 22))
    stare.show(wall(), 30)
    assert stare.effects.known and not stare.lamps()
    stare.show(lit_by_a_lamp(wall()))
    (lamp,) = stare.lamps()
    assert lamp.change > 0 and lamp.state == ON


def test_a_lamp_in_doubt_is_cleared_by_its_next_sight():
    stare = Stare(wall())
    stare.show(lit_by_a_lamp(wall()))
    (lamp,) = stare.lamps()
    lamp.prior = 0.02
    stare.show(wall())
    assert stare.lamps() == [lamp] and lamp.change > 0 and lamp.state == OFF


def test_a_known_lamp_is_followed_when_what_it_lights_has_changed():
    stare, repainted = Stare(wall()), np.ascontiguousarray(wall()[::-1, ::-1] * [0.5, 1, 1.6], "f4")
    for picture in 2 * [lit_by_a_lamp(wall()), wall()]:
        stare.show(picture)
    (lamp,) = stare.lamps()
    stare.last = repainted  # while nobody looked
    stare.show(repainted)
    stare.show(lit_by_a_lamp(repainted, 0.7))
    assert stare.lamps() == [lamp] and lamp.state == ON


def test_a_white_lamp_on_black_reads_as_fully_on_though_its_rim_differs():
    off = np.full_like(wall(), 0.01)
    lit, wider = ((lit_by_a_lamp(off + 1, 20, sigma) - 1).clip(0, 1) for sigma in (2.0, 2.1))
    (patch,) = patches_between(off, lit)
    pattern = pattern_of(patch, LENS, AHEAD)
    level, _ = measure(pattern, wider + 0.02, AHEAD.optical_axes(), np.array(LENS[2:]), 1)
    assert level == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(("exposure", "real"), [(1.0, True), (1.3, False)])
def test_a_glare_that_changes_with_the_exposure_is_not_real(exposure, real):
    effect = Effect(0, 0.0, 0.0, 0.05, 0.25)
    effect.pattern[:, 3:6] = 0.9
    effect.witness(AHEAD, 0.0, wall())
    effect.witness(AHEAD, 1.0, wall() * exposure)
    assert effect.real == real


def test_a_pattern_that_mostly_turns_with_the_head_is_not_sound():
    flaw = Effect(0, 0.0, 0.0, 0.05, 0.25, real=True, witnessed=3, turns=40)
    assert flaw.follows_the_gaze and not flaw.sound
    flaw.witnessed = 15
    assert flaw.sound and not flaw.follows_the_gaze


def captioned(picture):
    picture = picture.copy()
    picture[8:16, 10:30] = 0
    picture[10:14, 12:28:3] = 1
    return picture


def test_a_caption_is_masked_after_one_saccade():
    last, seen = captioned(wall()), captioned(np.roll(wall(), 27, axis=1))
    fixtures = Fixtures()
    assert fixtures.learn(differences(np.roll(last, 27, axis=1), seen, 0.06, 0), last, seen)
    assert fixtures.mask[8:16, 11:29].all() and not fixtures.mask[24:].any()


def test_a_lamp_that_goes_out_at_every_trial_is_not_masked():
    plain, fixtures = np.full_like(wall(), 0.4), Fixtures()
    gone = differences(lit_by_a_lamp(plain), plain, 0.06, 0)
    assert not any(fixtures.learn(motion, plain, plain) for motion in 30 * [gone, 0 * gone])


def test_frames_that_arrive_after_a_saccade_was_asked_for_are_read_if_they_are_from_before():
    agent, studio, read = GazeAgent(), Studio(latency=0.3, trigger="none"), []

    class Spy:
        def step(self, *arguments):
            signals = (decision := agent.step(*arguments)).signals
            read.append((signals["view"].moved, bool(signals["seen"].any())))
            return decision

    studio.run(Spy(), 120)
    assert read.count((True, True)) > 10 < read.count((True, False))


def test_a_fresh_lamp_is_not_the_one_to_make_room():
    search = CausalSearch(SETTINGS, np.random.default_rng(0))
    effects = search.effects
    for number, prior in enumerate([0.4] * 12 + [0.95] + [0.4] * 3):
        new = Effect(number, *Pose(0.2 * number, 0.0), 0.05, 0.3, prior, real=prior < 0.9)
        search.repertoire.admit(effects.add(new), sparing=0)
    assert len(effects.known) == 12 and effects[12].prior == 0.95


@pytest.mark.parametrize(("unasked", "kept"), [(0.0, True), (0.8, False)])
def test_one_hit_in_three_keeps_a_skill_unless_its_effect_comes_anyway(unasked, kept):
    skill = Link(0, evidence=5.5, reliability=0.33)
    for hit in 30 * [False, False, True]:
        skill.weigh(hit, 11, unasked)
        skill.failures = 0 if hit else skill.failures + 1
    assert (skill.evidence > -4) == kept
