"""The environment variables of a graph's processes, which are how a middleware is set up."""

import os
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from rclpy.utilities import get_rmw_implementation_identifier

from curiobot.core.errors import InputError, suggestion
from curiobot.core.system.leftovers import scratch_folder
from curiobot.nodes import compat
from curiobot.nodes.isolation import zenoh_router_is_up
from curiobot.runs.identity import DOMAIN

LEASE = 3600  # s of silence after which one process of `--processes` takes another for dead
PROFILE, CYCLONE_URI = compat.FAST_DDS_VARIABLES[0], "CYCLONEDDS_URI"
FAST_DDS_PROFILE = Path(__file__).with_name(f"fastdds{compat.FAST_DDS_VERSION}.xml")
_CYCLONE = (
    "<Discovery>"
    # A process that looks for peers by multicast hears of us only at our next announcement.
    "<SPDPInterval>250ms</SPDPInterval>"
    # As many processes as a domain has ports for. ROS allows 33, which five runs exceed.
    "<MaxAutoParticipantIndex>119</MaxAutoParticipantIndex>"
    f"{compat.CYCLONE_DISCOVERY}</Discovery>"
    # A VGA frame overflows Linux's usual socket buffer, and by default each repair waits 100 ms.
    '<Internal><NackDelay>1ms</NackDelay><HeartbeatInterval min="1ms" minsched="2ms">2ms'
    "</HeartbeatInterval></Internal>"
)
# Cyclone repairs in packets that fit Ethernet. On loopback a frame can take 16, and not 700.
_CYCLONE_LOCAL = (
    "<General><FragmentSize>60000B</FragmentSize><MaxMessageSize>65000B</MaxMessageSize>"
    "<MaxRexmitMessageSize>65000B</MaxRexmitMessageSize></General>"
)
_RANGES = ("OFF", "LOCALHOST", "SUBNET", "SYSTEM_DEFAULT")


def environment() -> dict[str, str]:
    """What a graph's processes need. Settings that the user has made stand, except the range."""
    wanted = {"OPENBLAS_NUM_THREADS": "1"}  # idle BLAS threads spin, and the nodes share few cores
    logs = Path(os.getenv("ROS_HOME") or "~/.ros", "log").expanduser().absolute()
    nearest = next(filter(os.path.exists, [logs, *logs.parents]))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        wanted["ROS_LOG_DIR"] = tempfile.gettempdir()  # rcl does not start without a log
    unset = {name: value for name, value in wanted.items() if name not in os.environ}
    domain = {DOMAIN: os.environ[DOMAIN]} if DOMAIN in os.environ else {}
    return unset | domain | compat.discovery_variables(_discovery_range()) | _middleware()


def is_local() -> bool:
    """Whether the user has asked for no other machine."""
    named = os.getenv("ROS_STATIC_PEERS") or os.getenv("ROS_DISCOVERY_SERVER")
    return _discovery_range() in ("OFF", "LOCALHOST") and not named


def lengthen_lease() -> None:
    """Call it before ROS starts, or processes that Ctrl-Z has held for 10 s forget each other.

    These need no lease to notice a death: children watch a pipe, and their parent watches them.
    """
    settings = _middleware()
    if PROFILE in settings:
        profile = ElementTree.parse(FAST_DDS_PROFILE)
        for seconds in profile.iterfind(".//{*}leaseDuration/{*}sec"):
            seconds.text = str(LEASE)
        ElementTree.register_namespace("", profile.getroot().tag[1:].partition("}")[0])
        profile.write(path := scratch_folder() / "fastdds.xml")
        os.environ[PROFILE] = str(path)
    elif CYCLONE_URI in settings:
        lease = f"<Discovery><LeaseDuration>{LEASE}s</LeaseDuration></Discovery>"
        os.environ.update(_prepended(CYCLONE_URI, lease, ","))


def _discovery_range() -> str:
    """ROS's setup.bash exports SUBNET by itself, so that is no sign that the user wants it."""
    if asked := os.environ.get("CURIOBOT_DISCOVERY_RANGE", "").upper():
        if asked not in _RANGES:
            raise InputError(f"CURIOBOT_DISCOVERY_RANGE is '{asked}'; {suggestion(asked, _RANGES)}")
        return asked
    given = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE")
    return given if given in ("OFF", "SYSTEM_DEFAULT") else "LOCALHOST"


def _middleware() -> dict[str, str]:
    name = get_rmw_implementation_identifier()
    if "fastrtps" in name and not any(map(os.getenv, compat.FAST_DDS_VARIABLES)):
        return {PROFILE: str(FAST_DDS_PROFILE)}
    if "cyclonedds" in name:
        return _prepended(CYCLONE_URI, _CYCLONE + _CYCLONE_LOCAL * is_local(), ",")
    if "zenoh" in name and is_local() and not zenoh_router_is_up():
        # A router that starts later would not have been checked.
        return _prepended("ZENOH_CONFIG_OVERRIDE", "connect/endpoints=[]", ";")
    return {}


def _prepended(name: str, ours: str, separator: str) -> dict[str, str]:
    """The middleware reads the list in order, so the user's own settings win."""
    given = os.getenv(name, "")
    return {name: given if ours in given else separator.join(filter(None, [ours, given]))}
