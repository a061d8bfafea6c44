"""The pool's dead reckoning."""

import math

import numpy as np
import pytest

from curiobot.explore.motors import Turn
from curiobot.worlds.pool.odometry import Odometry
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
