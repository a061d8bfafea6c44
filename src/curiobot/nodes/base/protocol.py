"""How the supervisor and the other nodes of a run talk."""

from typing import NamedTuple

from rclpy.qos import DurabilityPolicy, QoSProfile

TICK = 0.1  # s between calls of each node's `tick`
RELIABLE = QoSProfile(depth=10)
NEWEST = QoSProfile(depth=1)  # for large messages, of which a publisher keeps `depth`
NEWEST_KEPT = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)

PERMITS = "supervisor/permit"  # a Permit, to the gate
ORDERS = "supervisor/orders"  # String: "<run id> snapshot <step> <serial>|halt|close|finish"
SNAPSHOTS = "supervisor/snapshots"  # a Snapshot, from each node that holds state
# KeyValue: "<run id> <node> hold|release|note|fail|done|closed", and why
NOTICES = "supervisor/notices"
CLAIMS = "supervisor/claims"  # String: "<when it began, ns, 20 digits> <run id>"
SCREEN = "stimulus/screen"  # CompressedImage: what a browser has drawn, for an emulated monitor
SETTLED = "base/settled"  # a Settled, to the gate


class Settled(NamedTuple):
    """Frames from its stamp on show the outcome of the turn."""

    whole: bool = True  # the turn was not cut short


class Permit(NamedTuple):
    """Leave to admit one frame, and the switches that hold for it.

    A snapshot order takes back every permit up to its serial that has not been used.
    """

    serial: int
    learning: bool
    gap: bool = False
    recall: bool = False  # the skill whose effect lies in this direction is asked for
    recall_pan: float = 0.0  # rad
    recall_tilt: float = 0.0  # rad
