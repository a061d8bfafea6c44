"""Each equation against its dense float64 version, and a few values worked by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from curiobot.core.geometry import Pose
from curiobot.core.state import stream
from curiobot.gaze import retina
from curiobot.gaze.paper import fields
from curiobot.gaze.paper.actor_critic import ActorCritic
from curiobot.gaze.paper.colliculus import Noise
from curiobot.gaze.paper.inhibition import GazePostureMap
from curiobot.gaze.paper.reward import MovementReward
from curiobot.gaze.paper.saliency import EdgesAndMotion
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, PERIPHERY, View
from curiobot.gaze.som import SelfOrganisingMap, normalise
from curiobot.jobs import make_plan
from curiobot.runs.simulation import Simulation
from tests.gaze import dense

PAPER = GazeSettings()
STILL = View(0.0, 0.0, 0.0, moved=False, gap=False, learning=True)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def noise_frame(rng, height=480, width=640):
    return rng.integers(0, 256, (height, width, 3), np.uint8)


@given(st.integers(60, 700), st.integers(80, 900), st.integers(0, 99))
def test_periphery_is_the_area_mean_at_any_size(height, width, seed):
    frame = noise_frame(np.random.default_rng(seed), height, width)
    assert_allclose(retina.lightness(retina.periphery(frame)), dense.periphery(frame), atol=1e-3)


@given(st.integers(1, 100), st.integers(1, 100))
def test_a_plain_frame_stays_plain_however_small(height, width):
    frame = np.full((height, width, 3), (255, 51, 0), np.uint8)
    for view in retina.periphery(frame), retina.fovea(frame):
        assert_allclose(view, np.broadcast_to([1, 0.2, 0], view.shape), atol=1e-3)


@pytest.mark.parametrize("cell", [(1, 1), (4, 4), (8, 8), (10, 10), (7, 6), (18, 24), (33, 16)])
def test_whole_pixel_cells_give_the_very_same_means(cell, rng):
    frame = noise_frame(rng, cell[0] * PERIPHERY[0], cell[1] * PERIPHERY[1])
    for view in frame, frame | 0xFE:  # near white, where 16 bits would overflow first
        assert np.array_equal(retina.periphery(view), retina.area_mean(view, 1.0, 1.0, *PERIPHERY))


def test_fovea_is_the_central_30_pixels(rng):
    frame = noise_frame(rng)
    assert_allclose(retina.fovea(frame), dense.fovea(frame), atol=1e-5)


def test_saliency_and_motion(rng):
    first, second, model = noise_frame(rng), noise_frame(rng), EdgesAndMotion(PAPER, rng)
    model.step(first, STILL._replace(gap=True))
    saliency, motion, _ = model.step(second, STILL)
    change = np.abs(dense.periphery(second) - dense.periphery(first))
    assert_allclose(motion, change, atol=1e-5)
    expected = dense.saliency(PAPER.saliency, dense.periphery(second), change)
    assert_allclose(saliency, expected, atol=1e-4)
    assert not model.step(first, STILL._replace(moved=True))[1].any()


@pytest.mark.parametrize("name", ["field_i", "field_ii"])
def test_equation_1(name, rng):
    settings = getattr(PAPER, name)
    field, weights = getattr(fields, name)(settings), getattr(dense, f"{name}_weights")(settings)
    f, drive = np.zeros(37 * 47), rng.uniform(-0.2, 0.05, FIELD).astype(np.float32)
    drive[10:14, 20:24] = drive[25:27, 5:7] = 0.5  # two things compete
    for _ in range(12):
        f = dense.field(f, drive.ravel(), weights @ f, settings.tau)
        assert_allclose(field.step(drive).ravel(), f, atol=1e-4)
    assert f.max() > 0.05


def test_equation_1_from_rest_by_hand():
    activity = fields.field_i(PAPER.field_i).step(np.full(FIELD, 0.5, np.float32))
    assert_allclose(activity, math.tanh(0.5 / 5), rtol=1e-6)


def test_equation_2(rng):
    posture, memory = GazePostureMap(PAPER), np.zeros((141, 141))
    for pan, tilt in np.repeat(rng.uniform(-12, 12, (30, 2)), 5, axis=0):
        memory, in_view = dense.posture(memory, pan, tilt, PAPER.ior)
        gaze = Pose(math.radians(pan), math.radians(tilt))
        assert_allclose(posture.step(gaze), in_view, atol=1e-6)


def test_noise_is_normal_and_independent(rng):
    noise = Noise(0.5)
    draws = np.array([noise.draw(rng).ravel() for _ in range(200)])
    assert (draws.mean(), draws.std()) == pytest.approx((0, 0.5), abs=0.005)
    assert np.mean(np.abs(draws) > 0.98) == pytest.approx(0.05, abs=0.003)
    for a, b in (draws[1:], draws[:-1]), (draws[:, 1:], draws[:, :-1]):
        assert abs(np.corrcoef(a.ravel(), b.ravel())[0, 1]) < 0.01


def test_som(rng):
    som = SelfOrganisingMap(PAPER.som, rng)
    weights = som.weights.astype(float)
    for sigma in np.geomspace(3, 0.5, 60):
        patch = rng.random((10, 10, 3), np.float32) * rng.random(3, np.float32)
        x, winner = dense.som_input(patch), som.winner(normalise(patch))
        assert winner == dense.som_winner(weights, x)
        som.update(normalise(patch), winner, sigma, 0.3)
        weights = dense.som_update(weights, x, winner, sigma, 0.3)
        assert_allclose(som.outputs[winner], dense.som_output(winner, 0.75), atol=1e-6)
    assert_allclose(som.weights, weights, atol=1e-5)


def test_equations_3_to_7(rng):
    model, outputs = ActorCritic(PAPER.actor_critic), SelfOrganisingMap(PAPER.som, rng).outputs
    actor, critic = np.zeros((37 * 47, 100)), np.zeros(100)
    for _ in range(80):
        (s, s_next), reward = outputs[rng.integers(20, size=2)], float(rng.random() < 0.5)
        a, g = model.vote(s), rng.random(FIELD, np.float32)
        assert_allclose(a.ravel(), dense.vote(actor, s), atol=1e-5)
        actor, critic, td_error = dense.learn(
            actor, critic, s, a.ravel(), g.ravel(), reward, s_next, PAPER.actor_critic
        )
        assert model.learn(s, a, g, reward, s_next) == pytest.approx(td_error, abs=1e-5)
    assert_allclose(model.actor.T, actor, atol=1e-5)
    assert_allclose(model.critic, critic, atol=1e-5)
    assert actor.max() > 0.01


def test_reward_is_a_change_past_the_threshold_and_says_where(rng):
    model, motion = MovementReward(PAPER, rng), np.zeros(PERIPHERY, np.float32)
    motion[10, 70] = 0.25
    assert model.step(motion, STILL)[0].reward == 0
    motion[10, 70] = 0.26
    reward, pan, tilt = model.step(motion, STILL)[0]
    right = math.atan(30.5 / 40 * math.tan(math.radians(23.5)))
    assert (reward, pan) == pytest.approx((1, -right))
    assert tilt < 0  # up


def test_the_whole_model_takes_the_same_saccades_as_the_dense_one():
    simulation = Simulation(make_plan("gaze", {"preset": "paper", "som.warmup_steps": 300}))
    for _ in range(300):
        simulation.step()
    parts, settings = simulation.pipeline.parts, simulation.plan.settings
    parts["gate"].interrupt()
    parts["colliculus"].posture.memory[:] = 0
    parts["colliculus"].rng, twin = stream(1, "noise"), stream(1, "noise")
    noise, som = Noise(settings.field_ii.noise), parts["actor_critic"].som.weights
    reference = dense.DenseGaze(settings, som, lambda: noise.draw(twin))
    for _ in range(400):
        signals = simulation.step()
        expected = reference.step(signals["image"], *signals["joints"])
        assert signals["target"] == (None if expected is None else pytest.approx(expected))
    assert reference.critic.max() > 0.01  # it was rewarded
    assert_allclose(parts["actor_critic"].actor_critic.actor.T, reference.actor, atol=1e-4)
