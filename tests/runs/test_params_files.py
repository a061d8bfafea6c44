"""Which entries of a parameter file reach a run."""

import random

import pytest
from rclpy.node import Node

from curiobot.core.errors import InputError
from curiobot.jobs import make_job
from curiobot.nodes.bringup.hosting import ros_context
from curiobot.nodes.bringup.launch_arguments import graph_from_arguments
from curiobot.runs.params_files import only_namespace, read_params
from curiobot.stacks import find_stack

GAZE = find_stack("gaze")


@pytest.fixture
def file(tmp_path):
    def file(*entries):
        """Each is a name, with > where it nests, and its parameters."""
        lines = []
        for name, values in entries:
            parts = name.split(">")
            lines += [f'{"  " * depth}"{part}":' for depth, part in enumerate(parts)]
            lines.append(f"{'  ' * len(parts)}ros__parameters: {{{values}}}")
        (tmp_path / "file.yaml").write_text("\n".join(lines))
        return tmp_path / "file.yaml"

    return file


def test_a_robot_takes_no_other_robots_limits(file):
    fleet = file(("/big>gate", "head.pan_limit: 170"), ("/small>gate", "camera.fov_x: 60"))
    for name, limit in ("small", 47), ("/big/", 170):
        job = make_job("gaze", {"robot": "external"}, fleet, namespace=name)
        launched = graph_from_arguments("gaze", {"params_file": str(fleet), "namespace": name})
        assert job.plan.settings.head.pan_limit == limit
        assert launched.job.plan.settings.head.pan_limit == limit
    for name in None, "Big", "big/arm":
        with pytest.raises(InputError, match="only for /big/gate, /small/gate"):
            make_job("gaze", {"robot": "external"}, fleet, namespace=name)


def test_entries_apply_as_rclpy_applies_them(file):
    names = ["/**", "/**/gate", "/*/gate", "/*", "/*/*", "gate", "/gate", "/a/gate", "a>gate"]
    names += ["/a/**", "/a>b>gate", "/a/*/gate", "/**/b/*", "/b/gate", "/**>gate", "/ab/**"]
    draw = random.Random(0)
    with ros_context() as context:
        for _ in range(40):
            entries = [("/**", "steps: 5")]
            entries += [(name, f"seed: {i}") for i, name in enumerate(draw.choices(names, k=4))]
            path, namespace = file(*entries), draw.choice(["/", "/a", "/a/b", "/b", "/ab"])
            node = Node(
                "gate",
                namespace=namespace,
                context=context,
                cli_args=["--ros-args", "--params-file", str(path)],
                start_parameter_services=False,
                enable_rosout=False,
            )
            expected = node.declare_parameter("seed", -1).value
            node.destroy_node()
            ours = read_params(path, GAZE, namespace=namespace, robot="external")
            assert int(ours.get("seed", -1)) == expected, (namespace, entries)


def test_a_robots_own_nodes_are_left_whatever_their_names(file):
    others = [(name, "width: 640, use_sim_time: false") for name in ("/camera", "gates", "rovio")]
    path = file(*others, ("/gate", "camera.fov_x: 62, robot: external"))
    assert read_params(path, GAZE) == {"camera.fov_x": "62", "robot": "external"}
    with pytest.raises(InputError, match="unknown setting 'width'"):
        read_params(path, GAZE, robot="hardware")  # which has a camera node of ours


def test_a_name_may_come_twice_but_two_nodes_may_not_disagree(file):
    path = file(("/**", "seed: 1, steps: 9"), ("gate", "steps: 7"), ("/**", "seed: 2"))
    assert read_params(path, GAZE) == {"seed": "2", "steps": "7"}
    with pytest.raises(InputError, match="is both 1 and 2"):
        read_params(file(("gate", "seed: 1"), ("colliculus", "seed: 2")), GAZE)


def test_a_limit_that_misses_the_run_is_pointed_out(file, caplog):
    path = file(("/**", "seed: 1"), ("gate", "head.pan_limit: 9"), ("/b/gate", "head.pan_limit: 8"))
    assert read_params(path, GAZE, namespace="a") == {"seed": "1"}
    [warning] = caplog.messages
    assert "/gate is not a node of this run in /a" in warning and "head.pan_limit" in warning


def test_a_command_without_a_namespace_takes_the_files_only_one(file):
    assert only_namespace(file(("/**", "seed: 1"), ("/lab/head/**", "seed: 2"))) == "lab/head"
    assert only_namespace(file(("/a/gate", "seed: 1"), ("/b/gate", "seed: 2"))) is None
