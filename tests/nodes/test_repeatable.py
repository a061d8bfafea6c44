"""The same seed gives the same actions, however the run is carried out."""

import subprocess
import sys

import numpy as np
import pytest

from curiobot.core.checkpoint import read_checkpoint
from curiobot.jobs import make_job
from curiobot.jobs.direct import run_direct
from tests.harness import curiobot, started, summary

# The paper's warm-up is cut short, so that these few steps cover the SOM and the actor-critic.
CASES = {
    "gaze-paper": ("gaze", {"preset": "paper", "som.warmup_steps": 100, "steps": 400}),
    "gaze-default": ("gaze", {"scene": "room", "steps": 300}),
    "explore-paper": ("explore", {"preset": "paper", "steps": 200}),
    "explore-default": ("explore", {"steps": 200}),
}


def words(stack, values):
    return ["run", stack, *(word for key, x in values.items() for word in ("--set", f"{key}={x}"))]


def assert_same_run(folder, reference):
    assert summary(folder)["actions_sha256"] == summary(reference)["actions_sha256"]
    assert (folder / "steps.csv").read_text() == (reference / "steps.csv").read_text()
    saved, expected = (read_checkpoint(run / "checkpoint.npz").state for run in (folder, reference))
    assert saved.keys() == expected.keys()
    for key in expected:
        np.testing.assert_array_equal(saved[key], expected[key], key)


@pytest.mark.parametrize("case", CASES)
def test_composed_then_resumed_in_processes_beside_a_busy_cpu_equals_direct(case, tmp_path):
    stack, values = CASES[case]
    run_direct(make_job(stack, values, out=tmp_path / "direct"))
    half = values | {"steps": values["steps"] // 2 + 1, "checkpoint_every": 37}
    curiobot(*words(stack, half), "--out", tmp_path / "composed")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            more = ["--resume", tmp_path / "composed", "--steps", values["steps"]]
            curiobot("run", stack, *more, "--processes", "--out", tmp_path / "processes")
        finally:
            busy.kill()
    assert_same_run(tmp_path / "processes", tmp_path / "direct")


def test_two_runs_at_once_keep_apart_and_another_seed_acts_otherwise(tmp_path):
    stack, values = CASES["gaze-paper"]
    with (
        started(*words(stack, values), "--seed", 1, out=tmp_path / "one") as one,
        started(*words(stack, values), "--seed", 2, out=tmp_path / "two") as two,
    ):
        one.finish()
        two.finish()
    for seed, name in (1, "one"), (2, "two"):
        run_direct(make_job(stack, values | {"seed": seed}, out=tmp_path / f"{name}-alone"))
        assert_same_run(tmp_path / name, tmp_path / f"{name}-alone")
    assert len({summary(tmp_path / name)["actions_sha256"] for name in ("one", "two")}) == 2
