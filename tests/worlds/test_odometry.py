"""The pool's dead reckoning."""

import math

import numpy as np
import pytest

from curiobot.explore.motors import Turn
from curiobot.worlds.pool.odometry import Odometer, Odometry, wheel_angles
from curiobot.worlds.pool.scene import Base, PoolScene
from curiobot.worlds.pool.world import PoolWorld


def turned(noise, turns=20):
    scene = PoolScene(robot=Base(heading=90, turn_noise=noise))
    world = PoolWorld(scene, 1.4, np.random.default_rng(0))
    for _ in range(turns):
        world.act(Turn(1.0, 0.5))
    return world


@pytest.mark.parametrize("noise", [0, 0.1])
def test_odometry_adds_up_the_commands_and_so_drifts_from_the_truth(noise):
    world = turned(noise)
    yaw, wheels = world.odometry()
    assert yaw == 10
    assert list(wheels.values()) == pytest.approx([-10 * 0.13 / 0.03] * 3, rel=1e-5)
    assert Odometry.from_wheels(wheels).yaw == pytest.approx(yaw)
    drift = math.remainder(world.rules.heading - math.pi / 2 - yaw, math.tau)
    assert (abs(drift) > 1e-9) == (noise > 0)


def test_odometry_is_saved_and_starts_afresh_from_a_state_without_it():
    state, world = turned(0.1).state(), turned(0.1, turns=1)
    world.restore(state)
    assert world.odometry().yaw == 10
    del state["turned"]
    world.restore(state)
    assert world.odometry().yaw == 0


def test_the_odometer_follows_travel_in_the_frame_that_the_base_then_had():
    odometer = Odometer()
    for time, travel in enumerate([(1, 0, 0), (1, 0, math.pi / 2), (3, 1, math.pi / 2)]):
        assert odometer.update(wheel_angles(travel), 2.0 * time)
    assert odometer.pose == pytest.approx((0, 2, math.pi / 2), abs=1e-9)
    assert odometer.velocity == pytest.approx([1, 0.5, 0], abs=1e-9)


def test_going_forward_turns_the_front_wheels_against_each_other():
    """A wheel that rolls forward turns positively about y, and the left axle points that way."""
    left, right, rear = wheel_angles((0.03, 0, 0)).values()
    assert (left, right, rear) == pytest.approx((3**0.5 / 2, -(3**0.5) / 2, 0), abs=1e-5)


def test_the_odometer_reads_the_worlds_wheels_and_no_other_joints():
    odometer, wheels = Odometer(), turned(0.1).sense()["wheels"]
    assert odometer.update(wheels, 0.0)
    assert not odometer.update({"pan_joint": 1.0}, 1.0)
    assert not odometer.update(dict.fromkeys(wheels, math.inf), 1.0)
    assert odometer.pose == pytest.approx((0, 0, 10), abs=1e-9)
