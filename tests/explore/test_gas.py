import numpy as np
import pytest

from curiobot.core.errors import InputError
from curiobot.explore.paper.gas import Gas
from curiobot.explore.settings import GasSettings


class DenseGas:
    """The algorithm as it is usually written, with a matrix of ages; -1 is no edge."""

    def __init__(self, s, units):
        self.s, self.units, self.errors = s, units.copy(), np.zeros(2)
        self.ages = np.full((2, 2), -1)

    def step(self, x):
        s, ages = self.s, self.ages
        distances = ((self.units - x) ** 2).sum(axis=1)
        first, second = np.argsort(distances, kind="stable")[:2]
        self.errors *= s.error_decay
        self.errors[first] += distances[first]
        near = ages[first] >= 0
        self.units[first] += s.winner_rate * (x - self.units[first])
        self.units[near] += s.neighbour_rate * (x - self.units[near])
        ages[first, near] += 1
        ages[near, first] += 1
        ages[first, second] = ages[second, first] = 0
        ages[ages > s.max_age] = -1
        kept = (ages >= 0).any(axis=1)
        self.units, self.errors = self.units[kept], self.errors[kept]
        self.ages = ages[np.ix_(kept, kept)]
        if self.errors.mean() > s.error_threshold:
            q = self.errors.argmax()
            f = np.where(self.ages[q] >= 0, self.errors, -1).argmax()
            self.errors[[q, f]] /= 2
            self.errors = np.append(self.errors, self.errors[q])
            self.units = np.vstack([self.units, (self.units[q] + self.units[f]) / 2])
            self.ages = np.pad(self.ages, (0, 1), constant_values=-1)
            self.ages[q, f] = self.ages[f, q] = -1
            self.ages[-1, [q, f]] = self.ages[[q, f], -1] = 0
        return first


def step(gas, x):
    return gas.adapt(np.array(x, float)), gas.prune(), gas.grow()


@pytest.mark.parametrize(("seed", "size", "max_age"), [(0, 7, 50), (1, 2, 3), (2, 4, 1)])
def test_it_equals_the_dense_algorithm(seed, size, max_age):
    rng = np.random.default_rng(seed)
    settings, start = GasSettings(max_age=max_age), rng.random((2, size))
    gas, dense, removed = Gas(settings, start, 1000), DenseGas(settings, start), 0
    for x in rng.random((1500, size)):
        winner, gone, _ = step(gas, x)
        assert winner == dense.step(x)
        removed += len(gone)
    np.testing.assert_allclose(gas.units, dense.units, atol=1e-12)
    np.testing.assert_allclose(gas.errors, dense.errors, atol=1e-12)
    edges = {tuple(sorted(edge)) for edge in gas.edges.tolist()}
    assert edges == set(map(tuple, np.argwhere(np.triu(dense.ages >= 0)).tolist()))
    assert removed or max_age == 50


def plain_nearest(units, points):
    return np.cumsum((units - points[:, None]) ** 2, axis=2)[..., -1].argmin(axis=1).tolist()


@pytest.mark.parametrize("spread", [1.0, 1e-12, 0.0])
@pytest.mark.parametrize(("size", "count"), [(1, 2), (7, 16), (70, 333)])
def test_the_search_finds_the_first_of_the_nearest_units(size, count, spread):
    rng = np.random.default_rng(0)
    centre = rng.random(size)
    units = centre + spread * rng.random((count, size))
    points = np.vstack([centre + spread * rng.random((25, size)), rng.random((25, size))])
    assert Gas(GasSettings(), units, 1000).nearest(points) == plain_nearest(units, points)


def test_the_search_follows_units_as_they_move_come_and_go():
    rng = np.random.default_rng(0)
    gas = Gas(GasSettings(max_age=2, error_threshold=0.05), rng.random((2, 5)), 100)
    for points in rng.random((600, 4, 5)):
        for change in lambda x=points[0]: gas.adapt(x), gas.prune, gas.grow, lambda: None:
            assert gas.nearest(points) == plain_nearest(gas.units, points)
            change()
    assert len(gas.units) > 20


def test_one_step_by_hand():
    gas = Gas(GasSettings(), np.array([[0.0, 0.0], [4.0, 0.0]]), 10)
    assert step(gas, [0, 2]) == (0, [], True)  # a mean error of 4 / 2 is above 0.5
    np.testing.assert_allclose(gas.units, [[0, 0.4], [4, 0], [2, 0.2]])
    np.testing.assert_allclose(gas.errors, [2, 0, 2])
    assert gas.edges.tolist() == [[0, 2], [1, 2]]


def test_it_stops_at_its_limit():
    rng = np.random.default_rng(0)
    gas = Gas(GasSettings(error_threshold=1e-6), rng.random((2, 3)), 12)
    for x in rng.random((200, 3)):
        step(gas, x)
    assert len(gas.units) == 12


def test_an_edge_to_nowhere_is_refused():
    gas = Gas(GasSettings(), np.eye(2), 10)
    step(gas, [0.5, 0.4])
    state = gas.state()
    state["links"][0, 0] = 99
    with pytest.raises(InputError, match="do not fit"):
        gas.restore(state)
