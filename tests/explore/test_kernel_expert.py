import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curiobot.explore.kernel_expert import KernelExpert
from curiobot.explore.robust import gaussian_process as gp
from curiobot.explore.robust.evidence_gas import odd_stretch
from curiobot.explore.robust.expected_gain import ExpectedGain
from curiobot.explore.robust.shared_model import PRESENT_PRIORS, SharedModel
from curiobot.explore.settings import explore_settings
from curiobot.explore.spaces import VectorLayout

ROBUST = explore_settings("robust")
LEVELS = np.array([0, 3, 0])


def layout(outcomes=1):
    return VectorLayout(np.zeros(1, np.int64), np.zeros(2, np.int64), outcomes, np.zeros(3, bool))


def taught(outcome_of, count, outcomes=1):
    rng = np.random.default_rng(0)
    expert = KernelExpert(ROBUST, layout(outcomes), rng)
    for x in rng.random((count, 3)):
        expert.learn(x, np.array(outcome_of(x, rng), float, ndmin=1))
    return expert


def wave(x, rng):
    return 0.5 + 0.3 * np.sin(7 * x[1]) + 0.02 * rng.standard_normal()


def covariance(one, two, scales):
    apart = np.where(LEVELS > 0, one[:, None] != two, (one[:, None] - two) ** 2)
    return scales[-1] * (1 + apart @ scales[:-1] / 16) ** -16.0


def process(seed, n, scales):
    rng = np.random.default_rng(seed)
    points = rng.random((n + 1, 3))
    points[:, 1] = rng.integers(3, size=n + 1) / 2
    outcomes = 0.5 + 0.2 * np.sin(4 * points[:n].sum(axis=1)) + rng.normal(0, 0.01, n)
    inputs, targets = points[:n].T.copy(), np.column_stack([np.ones(n), outcomes])
    fitted = gp.Process(n, inputs, targets, LEVELS, scales, np.zeros((n, n)), np.zeros((n, 2)))
    return points, outcomes, fitted, gp.fit(fitted, 0)


@given(st.integers(0, 1000), st.integers(2, 60))
def test_the_process_predicts_as_the_textbook_does(seed, n):
    scales = np.array([3.0, 0.5, 8.0, 200.0])
    points, y, fitted, verdict = process(seed, n, scales)
    inverse = np.linalg.inv(np.eye(n) + covariance(points[:n], points[:n], scales))
    level = inverse.sum(axis=0) @ y / inverse.sum()
    shaped = level + covariance(points[n:], points[:n], scales)[0] @ inverse @ (y - level)
    expected = y.mean() + verdict[gp.BELIEF, 0] * (shaped - y.mean())
    predicted = gp.predict(fitted, verdict, points[n])
    assert predicted[0] == pytest.approx(expected, abs=1e-7)
    lower, alpha = gp.solve(fitted, verdict)
    np.testing.assert_allclose(lower, np.tril(inverse), atol=1e-9)
    np.testing.assert_allclose(alpha[0], inverse @ (y - level), atol=1e-7)


def test_the_slopes_are_those_of_the_evidence():
    scales, n = np.array([3.0, 0.5, 8.0, 200.0]), 50

    def evidence(scales):
        *_, fitted, verdict = process(0, n, scales)
        return -n / 2 * np.log(verdict[gp.NOISE, 0]) - np.log(fitted.upper.diagonal()).sum()

    *_, fitted, verdict = process(0, n, scales)
    verdict[gp.NOISE] /= 1 + gp.LEAST_SHARE
    steps = np.exp(1e-5 * np.eye(4))
    expected = [(evidence(scales * step) - evidence(scales / step)) / 2e-5 for step in steps]
    slopes = gp.slopes(fitted, verdict)
    np.testing.assert_allclose(slopes, expected, rtol=1e-3)


def test_an_expert_finds_the_input_that_matters_and_holds_a_fixed_number():
    expert = taught(wave, 600)
    assert expert.held <= 128
    assert expert.scales[1] > 30 * max(expert.scales[0], expert.scales[2])
    assert expert.predict(np.array([0.1, 0.4, 0.9])) == pytest.approx(0.5 + 0.3 * np.sin(2.8), 0.03)


def test_interest_ranks_a_pattern_over_a_noisy_one_over_noise_and_constants():
    experts = [
        taught(wave, 100),
        taught(lambda x, rng: (wave(x, rng), rng.random()), 100, outcomes=2),
        taught(lambda x, rng: rng.random(), 100),
        taught(lambda x, rng: 0.3, 100),
    ]
    assert [expert.pattern for expert in experts] == [1, 1, 0, 0]
    clean, mixed, noise, constant = (ExpectedGain(ROBUST).score(e, None) for e in experts)
    assert clean > 10 * mixed > 20 * noise
    assert noise == constant


def test_the_shared_model_is_ridge_regression():
    rng = np.random.default_rng(0)
    model = SharedModel(explore_settings("robust", {"shared.features": 20}), layout(2), rng)
    points, outcomes = rng.random((81, 3)), rng.random((80, 2))
    points[::5, 0] = 0
    centred, mix = 2 * points - 1, model.present
    hidden = centred @ mix[0, :3] + mix[0, 3] + (points == 0) @ mix[1, :3]
    features = np.column_stack([centred, np.ones(81), np.maximum(hidden, 0)])
    penalty = np.diag(1 / np.repeat(PRESENT_PRIORS, [4, 20]))
    known = features[:80]
    weights = np.linalg.solve(known.T @ known + penalty, known.T @ (outcomes - 0.5))
    for x, outcome in zip(points, outcomes, strict=False):
        model.learn(np.zeros((2, 2, 4)), np.zeros(2), x, outcome)
    for method, more in [(model.predict, ()), (model.learn, (np.ones(2),))]:
        guess = method(np.zeros((2, 2, 4)), np.zeros(2), points[80], *more)
        np.testing.assert_allclose(guess, 0.5 + features[80] @ weights, atol=1e-8)


def test_a_fence_goes_at_the_inner_end_of_the_odd_stretch():
    values, errors = np.arange(100) / 100, np.ones(100)
    assert odd_stretch(values, np.append(0, errors.cumsum()))[0] == pytest.approx(0, abs=1e-9)
    errors[10:30] = 0.001
    evidence, fence = odd_stretch(values, np.append(0, errors.cumsum()))
    assert fence == pytest.approx(0.295)
    assert evidence == pytest.approx((100 * np.log(0.8002) - 20 * np.log(0.001)) / 2)
    assert odd_stretch(np.zeros(100), np.append(0, errors.cumsum()))[0] == 0
