"""A node's state on its way to the supervisor, as an .npz in a UInt8MultiArray."""

import io
from typing import NamedTuple

from rclpy.serialization import serialize_message
from std_msgs.msg import MultiArrayDimension, UInt8MultiArray

from curiobot.core.checkpoint import pack, unpack
from curiobot.core.state import State
from curiobot.nodes.conversions.messages import Codec


class Snapshot(NamedTuple):
    label: str  # "<run id> <node> <step>"
    state: State


def _encode(snapshot: Snapshot, stamp: int) -> bytes:
    file, message = io.BytesIO(), UInt8MultiArray()
    pack(file, snapshot.state)
    message.data.frombytes(file.getbuffer())
    message.layout.dim = [MultiArrayDimension(label=snapshot.label, size=len(message.data))]
    return bytes(serialize_message(message))


def label_of(message: UInt8MultiArray) -> str:
    return str(message.layout.dim[0].label) if message.layout.dim else ""


def state_in(message: UInt8MultiArray) -> State:
    return unpack(io.BytesIO(message.data))


SNAPSHOT = Codec(UInt8MultiArray, _encode)
