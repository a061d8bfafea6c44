from itertools import pairwise

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from curiobot.core.errors import InputError
from curiobot.core.state import Stateful
from curiobot.explore import Explorer
from curiobot.explore.settings import ORIGINAL_IAC, PRESETS, RANDOM_ACTIONS
from curiobot.worlds.activities import Activities

LEARNERS = [(preset, {}) for preset in PRESETS] + [
    ("paper", RANDOM_ACTIONS),
    ("paper", ORIGINAL_IAC | {"categories.exemplars": 40}),
]


def explorer_for(env, preset, seed=0, **options):
    return Explorer(env.observation_space, env.action_space, preset, seed, **options)


def live(env, explorer, steps, observation):
    actions = []
    for _ in range(steps):
        action = explorer.act(observation)
        following = env.step(action)[0]
        explorer.learn(observation, action, following)
        observation = following
        actions.append(spaces.flatten(env.action_space, action).tolist())
    return actions, observation


def same_state(one, two):
    return one.keys() == two.keys() and all(np.array_equal(one[key], two[key]) for key in one)


@pytest.mark.parametrize("preset", PRESETS)
def test_it_learns_the_pendulum(preset):
    env = gymnasium.make("Pendulum-v1")
    explorer = explorer_for(env, preset)
    for episode in range({"paper": 50, "robust": 10}[preset]):
        explorer.interrupt()
        live(env, explorer, 200, env.reset(seed=episode)[0])
    env.action_space.seed(0)
    predicted, seen = [], []
    for episode in range(100, 130):
        observation = env.reset(seed=episode)[0]
        for _ in range(20):
            action = env.action_space.sample()
            predicted.append(explorer.predict(observation, action))
            observation = env.step(action)[0]
            seen.append(observation)
    error = np.square(np.subtract(predicted, seen)).mean(axis=0).sum()
    assert error < {"paper": 0.25, "robust": 0.005}[preset] * np.var(seen, axis=0).sum()


@pytest.mark.parametrize("preset", PRESETS)
def test_the_scale_of_observations_does_not_matter(preset):
    def actions(scale):
        env = Activities()
        space = spaces.Box(0, scale, (1,), np.float64)
        env = gymnasium.wrappers.TransformObservation(env, lambda o: o * scale, space)
        return live(env, explorer_for(env, preset), 300, env.reset(seed=0)[0])[0]

    assert actions(1.0) == actions(2.0**40) == actions(2.0**-40)


@pytest.mark.parametrize("preset", PRESETS)
def test_it_predicts_discrete_observations(preset):
    explorer = Explorer(spaces.Discrete(4, start=1), spaces.Discrete(2), preset)
    for state in np.random.default_rng(0).integers(1, 5, 3000):
        action = explorer.act(state)
        explorer.learn(state, action, 4 if action else 1 + (state > 2))
    table = [[explorer.predict(state, action) for action in (0, 1)] for state in (1, 2, 3, 4)]
    assert table == [[1, 4], [1, 4], [2, 4], [2, 4]]


@pytest.mark.parametrize(("preset", "settings"), LEARNERS)
def test_save_load_and_continue_equals_an_unbroken_run(preset, settings, tmp_path):
    def actions(broken):
        env = Activities()
        explorer = explorer_for(env, preset, settings=settings)
        first, observation = live(env, explorer, 350, env.reset(seed=0)[0])
        if broken:
            explorer.save(tmp_path / "saved.npz")
            explorer = explorer_for(env, preset, 5, settings=settings).load(tmp_path / "saved.npz")
        return first + live(env, explorer, 350, observation)[0], explorer.state()

    (unbroken, state), (broken, other_state) = actions(False), actions(True)
    assert unbroken == broken
    assert same_state(state, other_state)


@pytest.mark.parametrize("preset", PRESETS)
def test_bad_input_changes_nothing(preset, tmp_path):
    env = Activities()
    explorer = explorer_for(env, preset)
    _, good = live(env, explorer, 60, env.reset(seed=0)[0])
    explorer_for(Activities(["noisy"]), preset).save(tmp_path / "other.npz")
    before, action = explorer.state(), (np.zeros(2), 3)
    for call, why in [
        (lambda: explorer.act([np.nan]), "number 0 of the observation is nan"),
        (lambda: explorer.act([0.1, 0.2]), r"shape \(1,\), not \(2,\)"),
        (lambda: explorer.act("left"), "must be numbers"),
        (lambda: explorer.learn(good, action, [np.inf]), "finite"),
        (lambda: explorer.learn(good, (np.zeros(2), 10), good), "whole number from 0 to 9"),
        (lambda: explorer.learn(good, (np.zeros(2), 0.5), good), "whole number"),
        (lambda: explorer.predict(good, np.zeros(3)), "tuple of 2"),
        (lambda: explorer.load(tmp_path / "other.npz"), "spaces differ"),
        (lambda: explorer.load(tmp_path / "missing.npz"), "cannot read"),
    ]:
        with pytest.raises(InputError, match=why):
            call()
        assert same_state(before, explorer.state())


@pytest.mark.parametrize(("preset", "settings"), LEARNERS)
def test_nothing_is_learnt_while_learning_is_off(preset, settings):
    env = Activities()
    explorer = explorer_for(env, preset, settings=settings)
    _, observation = live(env, explorer, 100, env.reset(seed=0)[0])
    before = explorer.categories.state()
    explorer.learning = False
    live(env, explorer, 100, observation)
    assert same_state(before, explorer.categories.state())


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("learning", [True, False])
@pytest.mark.parametrize("low, high", [(5, 10), (-3, -2), (1e299, 1e300)])
def test_values_past_a_bound_are_not_scored_as_learned(preset, learning, low, high):
    space = spaces.Tuple([spaces.Discrete(3), spaces.Box(-1, 1, (1,))])
    explorer, rng = Explorer(space, spaces.Discrete(2), preset), np.random.default_rng(0)
    explorer.learning = learning
    seen = [(1, value) for value in rng.uniform(low, high, (100, 1))]
    with pytest.warns(RuntimeWarning, match="number 1 of the observation .* -1 to 1") as warned:
        errors = [explorer.learn(a, explorer.act(a), b).error for a, b in pairwise(seen)]
    least = [min((abs(value[0]) - 1) / 2, 1e8) ** 2 for _, value in seen[1:]]
    assert len(warned) == 1 and np.isfinite(errors).all()
    assert (np.array(errors) >= np.multiply(least, 0.999)).all()


def test_an_expert_lives_and_dies_with_its_unit():
    env = Activities()
    explorer = explorer_for(env, "paper", settings={"gas.max_age": 1})
    categories, observation = explorer.categories, env.reset(seed=0)[0]
    for _ in range(600):
        places = dict(zip(categories.members, categories.units, strict=True))
        _, observation = live(env, explorer, 1, observation)
        for member, unit in zip(categories.members, categories.units, strict=True):
            assert abs(unit - places.get(member, unit)).max() <= 0.2  # the winner's rate
    assert categories.births > len(categories.members) + 5


def test_iac_splits_by_count_and_stops_at_the_limit():
    env = Activities()
    explorer = explorer_for(env, "paper", settings=ORIGINAL_IAC | {"categories.limit": 3})
    observation = env.reset(seed=0)[0]
    for steps, regions in [(249, 1), (1, 2), (1500, 3)]:
        _, observation = live(env, explorer, steps, observation)
        assert len(explorer.categories.members) == regions


class LikesHighActions(Stateful):
    def __init__(self, settings):
        pass

    def record(self, error):
        pass

    def score(self, expert, x):
        return x[-1]


class AlwaysAQuarter(Stateful):
    def __init__(self, settings, layout, rng):
        self.width = layout.outcomes

    def predict(self, x):
        return np.full(self.width, 0.25)

    def learn(self, x, outcome):
        return 0.0


def test_ones_own_parts_are_named_by_import_path():
    parts = {
        "progress.part": f"{__name__}:LikesHighActions",
        "expert.part": f"{__name__}:AlwaysAQuarter",
    }
    explorer = Explorer(spaces.Box(0, 8, (1,)), spaces.Discrete(2), "paper", settings=parts)
    assert explorer.predict([1], 0) == [2]
    share = np.mean([explorer.act([1]) for _ in range(2000)])
    assert share == pytest.approx(1 - 0.15 / 2, abs=0.02)
