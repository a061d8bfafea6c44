"""Users' parts on a composed graph, where values are handed over by reference."""

import math

import pytest

from curiobot.bags.bag import Bag
from curiobot.explore.paper.perceptron import Perceptron
from curiobot.gaze.paper.saliency import EdgesAndMotion
from curiobot.gaze.signals import Reward
from tests.bags.kit import assert_verified, record, verify


class Masked:
    def __init__(self, settings, rng):
        self.filters = EdgesAndMotion(settings, rng)

    def step(self, frame, view):
        frame[:10] = 0
        return self.filters.step(frame, view)


class Counting:
    def __init__(self, settings, rng):
        self.steps = 0

    def step(self, motion, view):
        motion -= 0.05
        self.steps += 1
        return (Reward(),)

    def state(self):
        return {"steps": self.steps}

    def restore(self, state):
        self.steps = int(state["steps"])


class Lost(Perceptron):
    def learn(self, x, outcome):
        return math.nan


def test_a_part_may_change_its_inputs_and_keep_plain_numbers(tmp_path):
    parts = {"saliency.part": f"{__name__}:Masked", "reward.part": f"{__name__}:Counting"}
    run = record(
        "gaze", parts | {"preset": "paper", "steps": 9, "record_maps": True}, tmp_path / "a"
    )
    motions = list(Bag(run / "bag").messages(["/recorded/saliency/motion"]))
    assert min(message.decode().data.view("f4").min() for message in motions) == 0
    assert_verified(verify(run, tmp_path / "b", parts), run)


def test_an_expert_that_gives_nan_fails_the_run(tmp_path):
    values = {"preset": "paper", "expert.part": f"{__name__}:Lost", "steps": 9}
    with pytest.raises(AssertionError, match=r"expert .* gave NaN"):
        record("explore", values, tmp_path / "run")
