"""The description that `curiobot run` and the launch files start their nodes from."""

import ast
from pathlib import Path

import pytest
from rclpy.node import Node

from curiobot.jobs import make_job, make_plan
from curiobot.nodes.base.inbox import STRAYS, Inbox
from curiobot.nodes.bringup.classes import node_class
from curiobot.nodes.bringup.hosting import ros_context
from curiobot.nodes.bringup.launch_arguments import graph_from_arguments
from curiobot.nodes.graph import Graph, describe_graph, roles, signals
from curiobot.runs.params_files import params_text
from curiobot.runs.robots import ROBOTS

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("stack", ["gaze", "explore"])
def test_every_role_has_a_class(stack, robot):
    extras = "record", "view", "replay.verify", "gazebo.free_running", "live.trajectory"
    for values in {}, dict.fromkeys(extras, True) | {"stimulus.scene": "spheres"}:
        plan = make_plan(stack, values, {"robot": robot})
        assert all(issubclass(node_class(plan, name), Node) for name in roles(plan))


@pytest.mark.parametrize("preset", ["paper", "robust"])
@pytest.mark.parametrize("stack", ["gaze", "explore"])
def test_a_launched_node_rebuilds_the_same_graph_from_its_parameters(stack, preset, tmp_path):
    arguments = {"preset": preset, "seed": "7", "steps": "50", "scene": "", "out": str(tmp_path)}
    graph = graph_from_arguments(stack, arguments)
    again = Graph.from_parameters(graph.parameters(), graph.namespace)
    assert again.parameters() == graph.parameters() and again.job.out == tmp_path
    assert again.job.plan.values() == graph.job.plan.values()
    assert again.job.plan.settings == graph.job.plan.settings and again.job.plan.run.seed == 7

    nodes = roles(graph.job.plan)
    written = [name for role in nodes.values() for name in role.writes]
    assert len(written) == len(set(written))
    assert {name for role in nodes.values() for name in role.reads} <= set(written)
    assert all(callable(node_class(graph.job.plan, name)) for name in nodes)
    assert not any(signal.topic.startswith("/") for signal in signals(graph.job.plan).values())


def test_ros_reads_every_value_of_a_parameter_file_as_it_was_written(tmp_path):
    texts = ["123456e7", "01234589", "0x1F", "y", "N", "nan", "Inf", "off", "", "a: é #b"]
    values = {f"key{i}": x for i, x in enumerate([*texts, 1e-05, 5.0, -3, 2**63 - 1, True])}
    (file := tmp_path / "params.yaml").write_text(params_text(values), encoding="utf-8")
    with ros_context(["--ros-args", "--params-file", str(file)]) as context:
        node = Node("any", context=context, automatically_declare_parameters_from_overrides=True)
        read = {key: node.get_parameter(key).value for key in values}
        node.destroy_node()
    assert repr(read) == repr(values)


def test_only_a_real_robot_takes_the_root_namespace():
    first, second = (describe_graph(make_job("gaze", {})) for _ in range(2))
    assert "/" != first.namespace != second.namespace and first.remappings
    real = describe_graph(make_job("gaze", {"robot": "external"}))
    assert (real.namespace, real.use_sim_time) == ("/", False)


@pytest.mark.parametrize("name", ["gaze", "explore", "replay"])
def test_each_launch_file_has_the_function_that_ros2_launch_calls(name):
    tree = ast.parse((ROOT / "launch" / f"{name}.launch.py").read_text())
    assert "generate_launch_description" in [getattr(node, "name", "") for node in tree.body]


def test_the_inbox_keeps_steps_in_order_and_forgets_strays():
    inbox = Inbox()
    inbox.put("early", 20, "b")
    inbox.announce(10)
    inbox.announce(20)
    for stray in range(100, 200):
        inbox.put("stray", stray, None)
    inbox.put("late", 10, "a")
    assert (inbox.stamp, inbox.signals) == (10, {"late": "a"})
    inbox.finish()
    assert inbox.signals == {"early": "b"}
    inbox.finish()
    inbox.announce(199 - STRAYS)
    assert inbox.signals == {}
