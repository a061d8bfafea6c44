import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence

from curiobot.core.errors import InputError
from curiobot.explore.spaces import Scaler

SPACES = [
    spaces.Box(-3e6, 1e-3, (2, 3)),
    spaces.Box(np.array([0.1, 5.0]), np.array([0.3, 5.0]), dtype=np.float64),
    spaces.Box(0, 255, (4,), np.uint8),
    spaces.Box(-1, 1, ()),
    spaces.Discrete(1),
    spaces.Discrete(7, start=-3),
    spaces.MultiDiscrete([[2, 3], [50, 1]], start=[[0, 1], [2, 3]]),
    spaces.Tuple([spaces.Discrete(3), spaces.Tuple([spaces.Box(0, 9, (2,)), spaces.Discrete(2)])]),
]


@pytest.mark.parametrize("space", SPACES, ids=str)
def test_members_survive_the_unit_cube(space):
    scaler = Scaler(space, "action")
    corners = np.zeros(scaler.size), np.ones(scaler.size)
    for vector in (*scaler.sample(50, np.random.default_rng(0), np.zeros(0)), *corners):
        member = scaler.decode(vector)
        assert member in space
        again = scaler.decode(scaler.likeliest(scaler.outcome(scaler.encode(member))))
        assert data_equivalence(member, again)


def test_discrete_values_are_equally_likely():
    draws = Scaler(spaces.Discrete(4), "action").sample(8000, np.random.default_rng(0), np.zeros(0))
    values, counts = np.unique(draws, return_counts=True)
    np.testing.assert_allclose(values, [0, 1 / 3, 2 / 3, 1])
    np.testing.assert_allclose(counts, 2000, rtol=0.08)


@pytest.mark.parametrize(
    "space",
    [
        spaces.Box(-1, 1, (1,), np.int64),
        spaces.Box(3, 7, (1,), np.uint8),
        spaces.Box(0, 1, (1,), bool),
    ],
    ids=str,
)
def test_the_values_of_an_integer_box_are_equally_likely(space):
    scaler = Scaler(spaces.Tuple([spaces.Box(0, 1, (1,)), space]), "action")
    draws = scaler.sample(6000, np.random.default_rng(0), np.zeros(0))
    values, counts = np.unique([scaler.decode(draw)[1] for draw in draws], return_counts=True)
    assert values.tolist() == list(range(int(space.low[0]), int(space.high[0]) + 1))
    np.testing.assert_allclose(counts, 6000 / len(values), rtol=0.08)
    assert len(np.unique(draws[:, 0])) == 6000


def test_the_users_bounds_fill_only_those_that_are_missing():
    space = spaces.Box(np.float32([0, -np.inf]), np.float32([2, np.finfo("f4").max]))
    with pytest.raises(InputError, match=r"no bounds at \[1\]: pass observation_bounds"):
        Scaler(space, "observation")
    scaler = Scaler(space, "observation", (-10, 10))
    assert scaler.encode([1, 5]).tolist() == [0.5, 0.75]
    with pytest.warns(RuntimeWarning, match="outside its bounds of -10 to 10"):
        assert scaler.encode([-1, 1e300]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("space", "bounds", "why"),
    [
        (spaces.Dict(a=spaces.Discrete(2)), None, "not Dict"),
        (spaces.Tuple([spaces.Text(3)]), None, "not Text"),
        (None, None, "not NoneType"),
        (spaces.Tuple([]), None, "1 to 512"),
        (spaces.Box(0, 255, (96, 96, 3), np.uint8), None, "1 to 512"),
        (spaces.Discrete(10**12), None, "1 to 512"),
        (spaces.Box(-np.inf, np.inf, (2,)), ([0, 0, 0], 1), "one number or 2"),
        (spaces.Box(-np.inf, np.inf, (2,)), (1, 0), "above its high"),
        (spaces.Box(-np.inf, np.inf, (2,)), (np.nan, 1), "no bounds"),
    ],
)
def test_an_unsupported_space_is_refused(space, bounds, why):
    with pytest.raises(InputError, match=why):
        Scaler(space, "action", bounds)
