import numpy as np
import pytest

from curiobot.explore.motors import Motors
from curiobot.explore.paper.error_drop import ErrorDrop
from curiobot.explore.paper.iac import NearestNeighbour, best_cut
from curiobot.explore.paper.perceptron import Perceptron
from curiobot.explore.settings import explore_settings
from curiobot.explore.spaces import VectorLayout

PAPER = explore_settings("paper")
LAYOUT = VectorLayout(np.zeros(1, int), np.zeros(1, int), 1, np.zeros(2, bool))


def test_the_perceptron_takes_one_step_of_backpropagation():
    expert = Perceptron(PAPER, LAYOUT, np.random.default_rng(0))
    assert 0 < abs(expert.weights).max() <= 0.1
    expert.weights[:] = 0
    assert expert.learn(np.array([1.0, 0.5]), np.ones(1)) == 0.25
    np.testing.assert_allclose(expert.weights, 0.5 * 0.5 * (0.25 + 0.1) * np.array([[1, 0.5, 1]]))


def test_the_nearest_exemplar_answers():
    expert = NearestNeighbour(PAPER, LAYOUT, None)
    expert.learn(np.zeros(2), np.array([0.1]))
    assert expert.learn(np.ones(2), np.array([0.9])) == pytest.approx(0.64)
    assert expert.predict(np.array([0.3, 0.6])) == [0.1]


def test_progress_is_the_fall_of_the_mean_error():
    progress, errors = ErrorDrop(PAPER), np.random.default_rng(0).random(60)
    for n, error in enumerate(errors, 1):
        progress.record(error)
        fall = errors[n - 25 : n - 10].mean() - errors[n - 15 : n].mean() if n >= 25 else 0
        assert progress.score(None, None) == pytest.approx(fall)


def test_a_region_is_cut_where_the_outcome_changes():
    inputs = np.random.default_rng(0).random((250, 3))
    dimension, value = best_cut(inputs, (inputs[:, 1:2] > 0.3) * 1.0)
    assert (dimension, value) == (1, inputs[inputs[:, 1] > 0.3, 1].min())
    assert best_cut(np.ones((250, 3)), inputs) is None


def test_the_motor_bins_are_the_papers():
    motors = Motors(PAPER)
    values = [(0, 0), (0.33, 0.14), (0.34, 0.15), (0.66, 0.5), (0.67, 0.85), (1, 1)]
    bins = [motors.bins_of(np.float32(pair)) for pair in values]
    assert bins == [(0, 0), (0, 0), (1, 1), (1, 3), (2, 5), (2, 6)]
    angles = np.degrees([turn.rate * turn.duration for turn in motors.turns])
    np.testing.assert_allclose(angles, [30, 20, 10, 0, -10, -20, -30])


def test_a_bin_survives_being_a_motor_value():
    motors = Motors(explore_settings("paper", {"motors.binned": True}))
    for choice in np.ndindex(3, 7):
        assert tuple(motors.choice(motors.values(choice))) == choice
