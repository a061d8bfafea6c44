"""Both sides of a launch, as far as they go without the `launch` package."""

import json
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from curiobot.core.errors import InputError, RunError
from curiobot.nodes.bringup.launch_arguments import graph_from_arguments
from curiobot.nodes.bringup.launch_names import ARGUMENTS, refuse_unknown
from curiobot.nodes.bringup.launch_query import ask_layout
from curiobot.nodes.graph import Graph
from tests.harness import curiobot

ROOT = Path(__file__).parents[2]
ANSWER = ["-m", "curiobot.nodes.bringup.launch_answer"]
DESCRIBE = [sys.executable, *ANSWER]
BARE = [sys.executable, "-S"]  # no site-packages, like the system's Python under `ros2`


@pytest.fixture
def only_our_source(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "src"))


# launch has no wheels, so its names are there to be imported, and do nothing.
IMPORT_LAUNCH_FILE = """
import runpy, sys
from importlib.machinery import ModuleSpec
from unittest.mock import MagicMock

class NamesOfLaunch:
    def find_spec(self, name, *_):
        if name.partition(".")[0] in ("launch", "launch_ros", "ament_index_python"):
            return ModuleSpec(name, self, is_package=True)

    def create_module(self, spec):
        return MagicMock(__path__=[])

    def exec_module(self, module):
        pass

sys.meta_path.insert(0, NamesOfLaunch())
runpy.run_path(sys.argv[1])["generate_launch_description"]()
"""


@pytest.mark.parametrize("file", sorted(ROOT.glob("launch/*.py")), ids=lambda file: file.name)
def test_a_launch_file_needs_only_launch_and_the_standard_library(file, only_our_source):
    subprocess.run([*BARE, "-c", IMPORT_LAUNCH_FILE, file], check=True)


@pytest.mark.parametrize("stack", ["gaze", "explore"])
def test_the_answer_holds_the_graph_that_the_arguments_ask_for(stack, tmp_path):
    out = tmp_path / "a b:=c"
    arguments = {"namespace": "lab", "seed": "7", "record": "true", "out": str(out)}
    layout, graph = ask_layout(DESCRIBE, stack, arguments), graph_from_arguments(stack, arguments)
    assert (layout.namespace, layout.nodes) == ("/lab", graph.nodes)
    assert {"simulator", "recorder", layout.supervisor} <= set(layout.nodes)
    assert layout.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert "<robot" in layout.state_publisher["parameters"]["robot_description"]
    again = Graph.from_parameters(layout.parameters, layout.namespace)
    assert again.job.plan.values() == graph.job.plan.values()
    assert again.job.out == out and not out.exists()


def test_a_replay_is_described(tmp_path):
    curiobot("run", "explore", "--steps", 3, "--record", "--out", tmp_path)
    layout = ask_layout(DESCRIBE, "replay", {"source": str(tmp_path)})
    assert "player" in layout.nodes and layout.parameters["stack"] == "explore"


@pytest.mark.parametrize(
    ("kind", "arguments", "message"),
    [
        ("gaze", {"steps": "-3"}, "steps"),
        ("gaze", {"step": "3"}, "no launch argument 'step'; did you mean 'steps'"),
        ("explore", {"namespace": "a b"}, "not a ROS namespace"),
        ("replay", {}, "source:=PATH"),
    ],
)
def test_a_bad_argument_comes_back_as_its_message_alone(kind, arguments, message, capfd):
    with pytest.raises(InputError, match=message):
        ask_layout(DESCRIBE, kind, arguments)
    assert "Traceback" not in capfd.readouterr().err


def test_launchs_own_arguments_are_not_misspelt_ones():
    refuse_unknown(["steps", "launch-prefix", "emulate_tty"], ARGUMENTS)


def test_a_build_with_the_wrong_python_says_how_to_build(only_our_source):
    with pytest.raises(RunError, match=r"lacks its libraries.*make setup.*colcon build"):
        ask_layout([*BARE, *ANSWER], "gaze", {})


def test_a_crash_is_no_answer():
    with pytest.raises(RunError, match="status 3, and gave no answer"):
        ask_layout([sys.executable, "-c", "raise SystemExit(3)"], "gaze", {})


def test_other_output_does_not_spoil_the_answer():
    program = (
        "import atexit; atexit.register(print, 'noise');"
        "from curiobot.nodes.bringup.launch_answer import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", program, "gaze", "x"], capture_output=True)
    assert "NAME:=VALUE" in json.loads(done.stdout)["error"] and b"noise" in done.stderr


def test_setup_py_alone_names_the_executables():
    scripts = re.findall(r'"([\w-]+) = ([\w.]+:\w+)"', (ROOT / "setup.py").read_text())
    assert {"curiobot", "curiobot-describe", "curiobot-node"} <= dict(scripts).keys()
    assert all(callable(pkgutil.resolve_name(target)) for _, target in scripts)


@pytest.mark.parametrize("with_ros", ["true", "false"])
def test_colcons_executables_run_in_an_environment_that_was_made_for_ros(with_ros, tmp_path):
    for name in "setup.py", "setup.cfg", "package.xml":
        shutil.copy(ROOT / name, tmp_path)
    for folder in "src", ".venv":
        (tmp_path / folder).mkdir()
    (tmp_path / ".venv/pyvenv.cfg").write_text(f"include-system-site-packages = {with_ros}")
    words = "install", "--skip-build", "--prefix", tmp_path / "install", "--record", "files"
    words += ("--single-version-externally-managed",)
    (tmp_path / "resource").symlink_to(ROOT / "resource")
    subprocess.run([sys.executable, "setup.py", *words], cwd=tmp_path, check=True)
    python = tmp_path / ".venv/bin/python" if with_ros == "true" else sys.executable
    executable = tmp_path / "install/lib/curiobot/curiobot-node"
    assert executable.read_text().startswith(f"#!{python}\n")
