"""The environment variables of a graph's processes."""

import os
import tempfile
from pathlib import Path

from curiobot.core.errors import InputError, suggestion
from curiobot.runs.identity import DOMAIN

PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_RANGES = ("OFF", "LOCALHOST", "SUBNET", "SYSTEM_DEFAULT")


def environment() -> dict[str, str]:
    """The variables that a graph's processes need and the user has not set."""
    wanted = {
        PROFILE: str(Path(__file__).with_name("fastdds.xml")),
        "OPENBLAS_NUM_THREADS": "1",  # idle BLAS threads spin, and the nodes share few cores
    }
    logs = Path(os.getenv("ROS_HOME") or "~/.ros", "log").expanduser().absolute()
    nearest = next(filter(os.path.exists, [logs, *logs.parents]))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        wanted["ROS_LOG_DIR"] = tempfile.gettempdir()  # rcl does not start without a log
    unset = {name: value for name, value in wanted.items() if name not in os.environ}
    domain = {DOMAIN: os.environ[DOMAIN]} if DOMAIN in os.environ else {}
    return unset | domain | {"ROS_AUTOMATIC_DISCOVERY_RANGE": _discovery_range()}


def _discovery_range() -> str:
    """Jazzy's setup.bash exports SUBNET by itself, so that is no sign that the user wants it."""
    if asked := os.environ.get("CURIOBOT_DISCOVERY_RANGE", "").upper():
        if asked not in _RANGES:
            raise InputError(f"CURIOBOT_DISCOVERY_RANGE is '{asked}'; {suggestion(asked, _RANGES)}")
        return asked
    given = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE")
    return given if given in ("OFF", "SYSTEM_DEFAULT") else "LOCALHOST"
