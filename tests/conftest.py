import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# Whatever the shell says, no test may hear or move a robot on the network.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.pop("CURIOBOT_DISCOVERY_RANGE", None)
os.environ.pop("ROS_STATIC_PEERS", None)
os.environ.pop("ROS_DISCOVERY_SERVER", None)
os.environ["ROS_DOMAIN_ID"] = str(70 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]))
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# It needs the `ros2` command and a workspace, as under `colcon test`.
PREFIXES = os.getenv("AMENT_PREFIX_PATH", "").split(os.pathsep)
BUILT = any(Path(prefix, "lib/curiobot").is_dir() for prefix in PREFIXES)
collect_ignore = [] if BUILT else ["test_workspace.py", "full_install/test_launched.py"]
if not (find_spec("cv_bridge") and find_spec("tf2_ros")):  # which have no wheels
    collect_ignore.append("full_install")


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    """`colcon test` starts the system's Python, which hands over to `make setup`'s environment."""
    environment = ROOT / ".venv"
    if find_spec("rosbags") or not environment.exists() or environment.samefile(sys.prefix):
        return None
    os.environ.pop("CI", None)  # on a ROS install some tests are always skipped
    pytest_there = [environment / "bin/python", "-m", "pytest", "-n", "2", "--dist", "worksteal"]
    return subprocess.call([ROOT / "tests/loopback", *pytest_there, *config.invocation_params.args])


def pytest_configure():
    from hypothesis import settings  # which the system's Python lacks

    settings.register_profile(
        "seeded", derandomize=True, deadline=None, database=None, max_examples=50
    )
    settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Bags, pictures and calibrations written by other people's tools."""
    beside = ROOT.parent / "shared" / "data"
    folder = Path(os.environ.get("CURIOBOT_TEST_DATA", beside))
    if not folder.is_dir():
        pytest.skip("needs other tools' sample files: set CURIOBOT_TEST_DATA to their folder")
    return folder


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("CI allows no skipped test.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
