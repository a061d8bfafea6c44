"""Whichever callback raises, and however often, the run ends."""

import pytest

from curiobot.core.errors import RunError
from curiobot.jobs import make_job
from curiobot.nodes.bringup.running import run_graph
from curiobot.nodes.graph import describe_graph
from curiobot.nodes.sim.simulator import SimulatorNode
from curiobot.nodes.supervisor.node import SupervisorNode


def broken(*_):
    raise TypeError("broken")


@pytest.fixture
def graph(tmp_path):
    return describe_graph(make_job("explore", {"preset": "paper", "steps": 10**7}, out=tmp_path))


def test_a_node_whose_timer_always_raises_fails_the_run(graph, monkeypatch):
    monkeypatch.setattr(SimulatorNode, "tick", broken)
    summary = run_graph(graph).summary
    assert summary["status"] == "failed" and "TypeError('broken')" in summary["reason"]


def test_a_supervisor_that_cannot_even_fail_still_ends(graph, monkeypatch):
    monkeypatch.setattr(SupervisorNode, "tick", broken)
    monkeypatch.setattr(SupervisorNode, "fail", lambda *_: None)
    with pytest.raises(RunError, match="the supervisor node raised TypeError"):
        run_graph(graph)
