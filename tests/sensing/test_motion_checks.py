import math

import cv2
import numpy as np
import pytest

from curiobot.core.geometry import Pose
from curiobot.jobs import make_plan
from curiobot.runs.simulation import Simulation
from curiobot.sensing.motion_checks import BaseCheck, FixedCameraCheck, HeadCheck, JointCheck
from curiobot.worlds.footage import load_footage
from tests.devices.rigs import small

TENTH, PATIENCE = 10**8, 3 * 10**9
HUNG = {
    "upright": lambda frame: frame,
    "upside_down": lambda frame: frame[::-1, ::-1],
    "mirrored": lambda frame: frame[:, ::-1],
    "flipped": lambda frame: frame[::-1],
    "clockwise": lambda frame: np.rot90(frame, -1),
    "anticlockwise": np.rot90,
}


def watch_head(scene, camera=lambda frame, step: frame, seed=0, steps=400, mounting="upright"):
    """Gives the first fault, and the number of saccades until then."""
    plan = make_plan("gaze", {"seed": seed}, scene=scene)
    run, check, saccades = Simulation(plan), HeadCheck(["pan", "tilt"], PATIENCE, mounting), 0
    for step in range(steps):
        signals = run.world.sense() | {"stamp": step / 10}
        signals["image"] = frame = np.ascontiguousarray(camera(signals["image"], step))
        check.fov = tuple(np.radians([47, 37] if frame.shape[0] == 120 else [37, 47]))
        run.world.act(target := run.pipeline.step(signals)["target"])
        check.see(step * TENTH, signals["joints"], frame, gap=False)
        check.act(target)
        saccades += target is not None
        if check.fault:
            break
    return check.fault, saccades


@pytest.mark.parametrize("scene", ["spheres", "room"])
@pytest.mark.parametrize("mounting", [name for name in HUNG if name != "upright"])
def test_a_turned_camera_is_named_within_a_few_saccades(scene, mounting):
    fault, saccades = watch_head(small(scene), lambda frame, step: HUNG[mounting](frame))
    assert f"live.picture={mounting}" in fault and saccades <= 10


def test_the_mend_allows_for_a_setting_that_was_wrong():
    fault, _ = watch_head(small("room"), lambda frame, step: frame[:, ::-1], mounting="flipped")
    assert "live.picture=upside_down" in fault


@pytest.mark.parametrize("since", [0, 200])
@pytest.mark.parametrize(("noise", "said"), [(0, "frozen"), (3, "does not move")])
def test_a_picture_that_stops_following_is_noticed_at_any_time(since, noise, said):
    rng, kept = np.random.default_rng(0), []

    def camera(frame, step):
        kept[:] = kept if step > since else [frame]
        return (kept[0] + rng.normal(0, noise, frame.shape)).clip(0, 255).astype(np.uint8)

    assert said in watch_head(small("room"), camera, steps=since + 120)[0]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("scene", ["spheres", "room", "buttons"])
def test_a_sound_head_raises_no_alarm(scene, seed):
    fault, saccades = watch_head(small(scene), seed=seed)
    assert not fault and saccades > 20


@pytest.mark.parametrize("noise", [0, 4])
@pytest.mark.parametrize("level", [0, 200])
def test_nor_does_a_blank_view_with_dark_corners_and_a_caption(level, noise):
    rng, (y, x) = np.random.default_rng(0), np.ogrid[-1:1:120j, -1:1:160j]
    wall = np.dstack([level * (1 - 0.2 * (x**2 + y**2))] * 3)

    def camera(*_):
        frame = (wall + rng.normal(0, noise, wall.shape)).clip(0, 255).astype(np.uint8)
        return cv2.putText(frame, "CAM 1  12:00", (2, 9), cv2.FONT_HERSHEY_PLAIN, 0.7, (255,) * 3)

    fault, saccades = watch_head(small("spheres"), camera)
    assert not fault and saccades > 10
    assert not watch_base(lambda heading: camera())[0]


def watch_base(camera, turns=60, scale=1.0):
    rng, check, heading = np.random.default_rng(0), BaseCheck("upright"), 0.0
    for turn in range(turns):
        check.see(turn * 10**9, Pose(0, 0), np.ascontiguousarray(camera(heading)), gap=False)
        if check.fault:
            break
        check.act(angle := scale * math.radians(rng.choice(range(-30, 31, 10))))
        heading += angle * rng.uniform(0.8, 1.1)
    return check.fault, turn, check


@pytest.fixture(scope="module")
def room():
    """The view through a lens of 70° of a ring of photographs."""
    photos = [load_footage(name).frames[0] for name in ("coffee", "cat", "rocket", "astronaut")]
    ring = np.hstack([cv2.resize(photo, (180, 120)) for photo in photos])
    across = np.arctan(np.linspace(-1, 1, 160) * math.tan(math.radians(35)))
    return lambda heading: ring[:, ((across - heading) / math.tau * 720).astype(int) % 720]


def test_a_base_is_checked_by_its_picture_alone(room):
    assert not watch_base(room)[0]
    fault, turns, _ = watch_base(lambda heading: room(-heading))
    assert "live.picture=mirrored" in fault and turns <= 8


def test_small_turns_add_up_until_they_can_be_checked(room):
    assert not watch_base(room, scale=0.13)[0]
    assert "frozen" in watch_base(lambda heading: room(0), scale=0.13)[0]


def test_a_picture_that_is_a_turn_late_is_named(room):
    headings = [0.0]
    fault, turns, _ = watch_base(lambda now: headings.append(now) or room(headings[-2]))
    assert "live.settling" in fault and turns < 15


def test_a_fixed_camera_is_frozen_only_if_its_grain_is():
    grain = np.random.default_rng(0).integers(100, 106, (120, 160, 3), np.uint8)
    for frame, frozen in (grain, True), (grain * 0, False):
        check = FixedCameraCheck(PATIENCE)
        for step in range(40):
            check.see(step * TENTH, Pose(0, 0), frame, gap=False)
        assert bool(check.fault) == frozen
        check.watch(Pose(0, 0), grain[::-1])
        assert not check.fault


def test_a_joint_that_starts_at_its_end_stop_is_cleared_by_a_move_the_other_way():
    check = JointCheck("tilt", PATIENCE)
    check.aim(-0.3)
    for _ in range(40):
        check.see(0.0, TENTH)
    assert check.fault and 0 < check.probe < 0.15
    check.see(check.probe, 0)
    check.aim(-0.3)
    for _ in range(100):
        check.see(0.0, TENTH)
        assert not check.fault


def test_a_stuck_base_is_tried_again_once_its_view_changes(room):
    fault, turns, check = watch_base(lambda heading: room(0))
    assert "frozen" in fault and turns <= 6
    check.watch(Pose(0, 0), room(0))
    assert check.fault
    check.watch(Pose(0, 0), room(0.3))
    assert not check.fault and check.picture.retries == 1


def test_a_frozen_picture_of_a_blank_wall_is_told_by_its_grain():
    grain = np.random.default_rng(0).integers(100, 106, (120, 160, 3), np.uint8)
    assert "frozen" in watch_base(lambda heading: grain)[0]


def follow(joint, seconds=60):
    """`joint(angle, target, step)` gives the next angle. Gives the seconds until a fault."""
    rng, check, angle, target = np.random.default_rng(0), JointCheck("pan", PATIENCE), 0.0, 0.0
    for step in range(seconds * 10):
        check.see(angle, TENTH)
        if check.fault:
            return step / 10
        if step % 8 == 0:
            check.aim(target := rng.uniform(-0.8, 0.8))
        angle = joint(angle, target, step)
    return None


@pytest.mark.parametrize(
    "joint",
    [
        lambda angle, target, step: target,
        lambda angle, target, step: angle + np.clip(target - angle, -0.01, 0.01),
        lambda angle, target, step: target if step % 8 == 6 else angle,
        lambda angle, target, step: np.clip(target, -0.3, 0.3),
        lambda angle, target, step: target - 0.05,
    ],
    ids=["instant", "slow", "late", "of short range", "sagging"],
)
def test_a_joint_that_follows_in_its_own_way_passes(joint):
    assert follow(joint, 300) is None


@pytest.mark.parametrize(
    ("joint", "within"),
    [
        (lambda angle, target, step: 0.0, 5),
        (lambda angle, target, step: 0.002 * (step % 2), 5),
        (lambda angle, target, step: -target, 8),
        (lambda angle, target, step: math.radians(target), 5),
        (lambda angle, target, step: target if step < 300 else angle, 38),
    ],
    ids=["deaf", "jittering", "reversed", "taking degrees", "stuck later"],
)
def test_a_joint_that_does_not_follow_is_noticed(joint, within):
    assert follow(joint) <= within
