"""Tests of what a learner knows about the pool. None of them changes it."""

import io
from functools import cache

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.checkpoint import pack
from curiobot.explore.body import Motors
from curiobot.explore.learner import Learner
from curiobot.worlds.pool_env import PoolTask

TEST_SEED = 999_999  # of the worlds that learners are tested in
HELD_OUT, WALKS = 4000, 100  # transitions, and the walks that they come from
PROBE_STEPS = 2000


@cache
def held_out(colours: str) -> tuple[Floats, np.ndarray, Floats]:
    """Senses, motor values and next senses, from random walks that start all round the pool."""
    task = PoolTask(preset="paper", settings={"blobs.colours": colours})
    actions = np.random.default_rng(TEST_SEED).random((WALKS, HELD_OUT // WALKS + 1, 2), np.float32)
    walks = []
    for walk, own in enumerate(actions):
        task.reset(seed=TEST_SEED - 1 - walk)
        task.world.rules.heading = 2 * np.pi * walk / WALKS
        walks.append([task.step(action)[0] for action in own])
    senses = np.array(walks)
    before, between, after = map(np.concatenate, (senses[:, :-1], actions[:, 1:], senses[:, 1:]))
    return before, between, after


def error_of_the_mean() -> float:
    return float(held_out("red green blue")[2].var(axis=0).sum())


def held_out_error(learner: Learner) -> float:
    """The summed squared error on those transitions, each taken alone."""
    senses, actions, following = held_out(learner.settings.blobs.colours)
    motors, size = Motors(learner.settings), senses.shape[1]
    choices = np.array([motors.choice(action) for action in actions])
    cases, which = np.unique(np.hstack([senses, choices]), axis=0, return_inverse=True)
    predicted = np.array([learner.predict(case[:size], case[size:]) for case in cases])
    return float(((predicted[which.ravel()] - following) ** 2).sum(axis=1).mean())


def blue_probe(learner: Learner | None, seed: int) -> float:
    """The share of time with blue in view, for a robot that steers by the learner's predictions.

    It attends to blue. While it sees blue it takes the turn after which blue is most expected,
    and otherwise it sweeps left. Without a learner it holds still while it sees blue.
    """
    task = PoolTask(preset="paper", settings=learner.settings.model_dump() if learner else {})
    blue, turns = task.settings.blobs.names.index("blue"), task.motors.bins[1]
    middles = (np.array([(blue, turn) for turn in range(turns)]) + 0.5) / task.motors.bins
    actions = [task.motors.choice(values.astype(np.float32)) for values in middles]

    @cache
    def best(*senses: float) -> int:
        if learner is None:
            return turns // 2
        return int(np.argmax([learner.predict(senses, action)[blue] for action in actions]))

    senses, seen = task.reset(seed=TEST_SEED + seed)[0], 0.0
    for _ in range(PROBE_STEPS):
        senses = task.step(actions[best(*senses) if senses[blue] else 0])[0]
        seen += senses[blue]
    return seen / PROBE_STEPS


def kilobytes(learner: Learner) -> float:
    """The size of all that it remembers, as saved."""
    file = io.BytesIO()
    pack(file, learner.state())
    return file.tell() / 1000
