import os
from pathlib import Path

import pytest
from hypothesis import settings

# Whatever the shell says, no test may hear or move a robot on the network.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.pop("CURIOBOT_DISCOVERY_RANGE", None)
os.environ.pop("ROS_STATIC_PEERS", None)
os.environ.pop("ROS_DISCOVERY_SERVER", None)
os.environ["ROS_DOMAIN_ID"] = str(70 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]))
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Bags, pictures and calibrations written by other people's tools."""
    beside = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("CURIOBOT_TEST_DATA", beside))
    if not folder.is_dir():
        pytest.skip("needs other tools' sample files: set CURIOBOT_TEST_DATA to their folder")
    return folder


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("CI allows no skipped test.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
