"""What a run answers to those who ask something of it."""

import errno
import math
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool, Trigger

from curiobot.core.checkpoint import read_checkpoint
from curiobot.gaze import GazeAgent
from curiobot.jobs import make_job
from curiobot.jobs.direct import run_direct
from curiobot.nodes.bringup.running import run_graph
from curiobot.nodes.graph import describe_graph
from tests.bags.kit import without_plots
from tests.harness import log, outsider, wait_until

ENDLESS = {"steps": 10**6, "checkpoint_every": 10**6}


def asked(job, ask):
    """Runs the job until `ask(node)`, in a thread, is done with it, and gives its summary."""

    def caller():
        try:
            with outsider("asked") as node:
                wait_until((job.out / "checkpoint.npz").exists)
                ask(node)
        finally:
            os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, lambda *_: None)  # the run may have ended by itself
    try:
        with ThreadPoolExecutor(1) as pool, without_plots():
            asking = pool.submit(caller)
            summary = run_graph(describe_graph(job, "asked")).summary
    finally:
        signal.signal(signal.SIGINT, before)
    asking.result()
    return summary


def recall(node, **angles):
    parameters = [Parameter(name, value=x).to_parameter_msg() for name, x in angles.items()]
    result = node.call(SetParametersAtomically, "gaze/recall", parameters=parameters).result
    return result.successful, result.reason


def test_step_save_and_a_recall_without_skills_are_answered(tmp_path):
    def ask(node):
        refusal = node.call(Trigger, "supervisor/step")
        assert (refusal.success, refusal.message) == (False, "the run is not paused")
        saved = node.call(Trigger, "supervisor/save")
        steps = read_checkpoint(tmp_path / "checkpoint.npz").state["steps"]
        assert steps and (saved.success, saved.message) == (True, f"saved after {steps} steps")
        assert node.call(SetBool, "supervisor/pause", data=True).success
        assert node.call(Trigger, "supervisor/step").success
        assert recall(node, pan=0, tilt=0) == (
            False,
            "this run of the paper preset keeps no skills",
        )

    job = make_job("gaze", ENDLESS | {"preset": "paper"}, out=tmp_path)
    assert asked(job, ask)["status"] == "interrupted"


def test_a_save_that_fails_says_why(tmp_path, monkeypatch):
    def broken(*_):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    def ask(node):
        node.call(Trigger, "supervisor/step")  # so that the two have discovered each other
        monkeypatch.setattr("curiobot.jobs.folder.write_checkpoint", broken)
        answer = node.call(Trigger, "supervisor/save")
        assert not answer.success and os.strerror(errno.EIO) in answer.message

    job = make_job("gaze", ENDLESS | {"preset": "paper"}, out=tmp_path)
    assert asked(job, ask)["status"] == "failed"


def test_a_recall_is_accepted_only_for_a_skill_that_it_has(tmp_path):
    with without_plots():
        run_direct(make_job("gaze", {"scene": "buttons", "steps": 700}, out=tmp_path / "first"))
    effect = GazeAgent("robust").load(tmp_path / "first/checkpoint.npz").skills[0].effect

    def ask(node):
        node.call(SetBool, "supervisor/pause", data=True)
        accepted, why = recall(node, pan=3.0, tilt=1.0)
        assert not accepted and f"{effect.pan:.3f}" in why and "no skill has its effect" in why
        for bad in {}, {"pan": 0.0}, {"pan": "left", "tilt": 0.0}, {"pan": math.nan, "tilt": 0.0}:
            accepted, why = recall(node, **bad)
            assert not accepted and "pan" in why
        assert recall(node, **effect._asdict()) == (True, "accepted")
        before = node.call(Trigger, "supervisor/save").message
        node.call(Trigger, "supervisor/step")
        wait_until(lambda: node.call(Trigger, "supervisor/save").message != before)

    values = ENDLESS | {"scene": "buttons", "learning": False}
    values["weights"] = str(tmp_path / "first")
    asked(make_job("gaze", values, out=tmp_path / "run"), ask)
    rows = log(tmp_path / "run")
    assert rows["recall"].sum() == 1 and rows["recall_pan"][-1] == pytest.approx(effect.pan)
