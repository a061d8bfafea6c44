import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curiobot.gaze import GazeAgent
from curiobot.sensing.joints import HeadJoints
from curiobot.sensing.pace import Pace
from curiobot.sensing.pairing import Pairing
from curiobot.worlds.gaze.world import GazeWorld
from tests.devices.rigs import small

NAMES = "pan_joint", "tilt_joint"
MS, NOW = 10**6, 1_800_000_000 * 10**9
REACH = 250 * MS


def head_with(*readings, bounds=(math.pi, math.pi)):
    """Each reading is a time in ms and the joints' positions by name."""
    head = HeadJoints(NAMES, bounds)
    for time, joints in readings:
        head.add(NOW + time * MS, NOW + time * MS, [*joints], [*joints.values()])
    return head


def both(pan, tilt=0.0):
    return {"tilt_joint": tilt, "wheel": 99.0, "pan_joint": pan}


def test_a_pose_is_interpolated_between_readings_in_reach():
    head = head_with((0, both(0.0, 0.2)), (100, both(1.0, 0.2)), (1000, both(0.5)))
    assert head.at(NOW + 25 * MS, REACH) == pytest.approx((0.25, 0.2))
    assert head.at(NOW + 200 * MS, REACH) == (1.0, 0.2)
    assert head.at(NOW + 550 * MS, REACH) is None


def test_joints_in_separate_messages_are_merged_by_name():
    readings = [(0, {"pan_joint": 0.1}), (10, {"tilt_joint": -0.3}), (40, {"pan_joint": 0.5})]
    head = head_with(*readings, (30, {"tilt_joint": -0.1}))
    assert head.at(NOW + 20 * MS, REACH) == pytest.approx((0.3, -0.2))
    assert head.newest == NOW + 30 * MS


@given(st.floats(-1.5, 1.5), st.floats(-0.5, 0.5), st.floats(0, 1))
def test_angles_from_0_to_2_pi_read_as_the_same_angles(start, turn, share):
    head = head_with((0, both(start % math.tau)), (100, both((start + turn) % math.tau)))
    pose = head.at(NOW + round(share * 100 * MS), REACH)
    assert pose.pan == pytest.approx(start + share * turn, abs=1e-6)


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        (25.0, "degrees"),
        (-3.0, "degrees"),
        (2048, "counts"),
        (1e300, "counts"),
        (math.nan, "start"),
    ],
)
def test_an_impossible_position_gives_no_pose_and_its_likely_cause(position, cause):
    head = head_with((0, both(0.0)), (20, both(position)), bounds=(2.0, 2.0))
    assert head.at(NOW, REACH) is None
    assert cause in head.problem and "pan_joint" in head.problem and not head.missing


def test_joints_that_no_message_names_are_told_with_those_that_are():
    head = head_with((0, {"head_yaw": 0.0, "tilt_joint": 0.0}))
    assert head.missing == "no joint states name pan_joint (they name 'head_yaw', 'tilt_joint')"


@pytest.mark.parametrize("every", [2, 5, 10])
def test_two_publishers_of_one_joint_are_named_until_one_stops(every):
    head = head_with(*((20 * i, both(0.5 * (i % every > 0))) for i in range(30)))
    assert "two publishers" in head.problem and head.at(NOW + 500 * MS, REACH) is None
    for time in range(NOW + 600 * MS, NOW + 4000 * MS, 20 * MS):
        head.add(time, time, NAMES, [0.5, 0.0])
    assert not head.problem and head.at(time, REACH) == (0.5, 0.0)


@given(st.lists(st.tuples(st.floats(-1, 1), st.integers(2, 9)), min_size=2, max_size=30))
def test_a_head_that_jumps_to_each_target_is_no_clash(moves):
    pans = [pan for pan, readings in moves for _ in range(readings)]
    head = HeadJoints(NAMES)
    for i, pan in enumerate(pans):
        head.add(NOW + 50 * MS * i, NOW + 50 * MS * i, NAMES, [pan, 0.0])
        assert not head.problem


def paired(camera, joints=lambda now: now, count=60, latency=0):
    """A head that pans a radian in 10 s. Each clock turns the true time into a stamp."""
    pairing, errors = Pairing(HeadJoints(NAMES), REACH), []
    for now in range(NOW, NOW + count * 40 * MS, 40 * MS):
        pairing.head.add(joints(now), now, NAMES, [(now - NOW) / 1e10, 0.0])
        pairing.add(camera(now - latency), now, now - latency)
        ready = [(timing.pose, taken) for timing, taken in pairing.ready()]
        errors += [pose.pan * 10 - (taken - NOW) / 1e9 for pose, taken in ready if pose]
    return errors, " ".join(pairing.notes.values())


@given(st.integers(-(10**18), 10**12), st.integers(0, 12))
def test_a_clock_that_camera_and_joints_share_may_be_any(offset, late):
    errors, notes = paired(lambda t: t + offset, lambda t: t + offset, latency=late * 40 * MS)
    assert len(errors) > 40 and np.abs(errors[10:]).max() < 1e-6 and not notes


@pytest.mark.parametrize(
    ("camera", "said"),
    [
        (lambda t: t + 37 * 10**9, "37.0 s ahead"),
        (lambda t: t + 600 * MS, "0.6 s ahead"),
        (lambda t: t - 3600 * 10**9, "3600.0 s behind"),
        (lambda t: (t - NOW) // 1000, "behind"),
        (lambda t: NOW, "the same stamp"),
        (lambda t: None, "no stamps"),
    ],
)
def test_frames_whose_stamps_cannot_be_true_are_timed_by_their_arrival(camera, said):
    errors, notes = paired(camera)
    assert len(errors) > 55 and np.abs(errors[20:]).max() < 1e-6 and said in notes


def test_a_camera_whose_clock_is_mended_is_believed_again():
    errors, _ = paired(lambda t: t + 9 * 10**9 * (t < NOW + 800 * MS), latency=80 * MS)
    assert errors[5] == pytest.approx(0.08) and errors[-1] == pytest.approx(0, abs=1e-6)


def test_joint_states_that_honestly_come_late_are_waited_for():
    pairing = Pairing(HeadJoints(NAMES), REACH)
    for now in range(NOW, NOW + 2000 * MS, 40 * MS):
        pairing.head.add(now - 400 * MS, now, NAMES, [(now - 400 * MS - NOW) / 1e10, 0.0])
        pairing.add(now, now, None)
        for timing, _ in pairing.ready():
            assert timing.pose.pan == pytest.approx((timing.arrival - NOW) / 1e10)
    assert timing.arrival > NOW + 1500 * MS and not pairing.notes


def learn_through(scene, early, seed, seconds=90):
    """Gaze behind a camera that stamps `early`; if that is negative, it is the joints that do.

    Gives its skills, and the offset that was found.
    """
    period, pace = 20 * MS, Pace(100 * MS, 500 * MS)
    world, agent = GazeWorld(scene, 0.02, np.random.default_rng(seed)), GazeAgent(seed=seed)
    pairing, latency = Pairing(HeadJoints(NAMES), REACH), round(scene.camera.latency * 1e9)
    for i in range(seconds * 50):
        now, target = NOW + i * period, None
        pairing.head.add(now + min(early, 0), now, NAMES, world.servos.joints)
        if i % 5 == 0:
            pairing.add(now - latency - max(early, 0), now, world.sense()["image"])
        for timing, frame in pairing.ready():
            if timing.pose and pace.wants(timing.time):
                pairing.see(timing, frame)
                if pace.take(timing.time) or timing.jumped:
                    agent.interrupt()
                target = agent.step(frame, *timing.pose, (timing.time - NOW) / 1e9).target
        world.act(target)
        if i % 50 == 0 and agent.skills:
            break
    return agent.skills, pairing.offset


@pytest.mark.parametrize(
    ("name", "early"),
    [("spheres", 0.6), ("room", 0.95), ("room", 0.0), ("room", -0.7), ("spheres", -2.0)],
)
def test_gaze_learns_through_a_camera_whose_stamps_are_early(name, early):
    scene = small(name)
    (skill,), offset = learn_through(scene, round(early * 1e9), seed=1)
    button = scene.named(scene.lights[0].button)
    assert math.degrees(skill.cause.angle_to(button.pose)) < 3.1
    assert offset / 1e9 == pytest.approx(early, abs=0.08)


@given(st.integers(0, 2**32))
def test_the_pace_keeps_its_period_whatever_the_jitter(seed):
    pace, rng = Pace(100 * MS, 500 * MS), np.random.default_rng(seed)
    times = (np.arange(300) * 33.3 + rng.uniform(0, 10, 300)) * MS
    late = [pace.take(time) for time in times.astype(int).tolist() if pace.wants(time)]
    assert 99 <= len(late) <= 102 and not any(late)
    assert pace.take(pace.last + 601 * MS) and pace.wants(0)


def test_a_slow_camera_is_not_late():
    pairing, pace = Pairing(None, REACH), Pace(100 * MS, 500 * MS)
    for second in [*range(9), 13]:
        pairing.add(NOW + second * 10**9, NOW + second * 10**9, None)
    late = [pace.take(timing.time, timing.interval) for timing, _ in pairing.ready()]
    assert late[2:] == [False] * 7 + [True]
