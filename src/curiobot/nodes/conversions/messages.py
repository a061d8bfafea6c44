"""Each kind of signal as a standard message, and back to exactly the value that was sent."""

import math
import struct
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple, get_type_hints

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, PolygonStamped, TwistStamped
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState, Joy
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from curiobot.core.arrays import principal_components
from curiobot.core.clock import nanoseconds
from curiobot.core.errors import InputError
from curiobot.core.geometry import Pose
from curiobot.explore.blobs import Blob
from curiobot.explore.motors import Turn
from curiobot.nodes.conversions import wire
from curiobot.nodes.conversions.wire import BASE_FRAME, OPTICAL_FRAME
from curiobot.sensing.calibration import to_lens
from curiobot.sensing.images import to_map, to_rgb
from curiobot.sensing.lens import Lens

JOINTS = ("pan_joint", "tilt_joint")


class Codec(NamedTuple):
    """`encode(value, stamp)` gives a serialised message, and `parse` takes one."""

    message: type
    encode: Callable[[Any, int], bytes]
    parse: Callable[[bytes], Any] = lambda data: data

    def decode(self, data: bytes) -> tuple[int, Any]:
        """The stamp and the value, or an InputError."""
        try:
            return wire.stamp_in(data), self.parse(data)
        except struct.error:
            raise InputError(f"it is not a whole {self.message.__name__}") from None


def time_of(stamp: int) -> Time:
    seconds, rest = divmod(stamp, 10**9)
    return Time(sec=seconds, nanosec=rest)


def header(stamp: int, frame: str = BASE_FRAME) -> Header:
    return Header(stamp=time_of(stamp), frame_id=frame)


def _finite(values: Sequence[float]) -> Sequence[float]:
    if not all(map(math.isfinite, values)):
        raise InputError("it holds NaN or infinity")
    return values


def _from_named(data: bytes) -> dict[str, float]:
    names, positions = wire.read_joint_state(data)
    if len(names) != len(positions):
        raise InputError(f"it has {len(names)} names and {len(positions)} positions")
    return dict(zip(names, positions, strict=True))


def _pick(names: tuple[str, ...], data: bytes) -> Sequence[float]:
    if (ours := wire.joint_state_layout(names)).fits(data):
        return _finite(ours.read(data))
    values = _from_named(data)
    try:
        return _finite([values[name] for name in names])
    except KeyError as missing:
        raise InputError(f"it has no {missing}") from None


def _record(kind: Any) -> Codec:
    """JointState is the one standard message that holds stamped, named float64 values."""
    fields, types = kind._fields, list(get_type_hints(kind).values())

    def parse(data: bytes) -> Any:
        return kind(*[cast(x) for cast, x in zip(types, _pick(fields, data), strict=True)])

    return Codec(JointState, wire.joint_state_layout(fields).write, parse)


def _to_truth(truth: dict[str, float], stamp: int) -> bytes:
    return wire.joint_state_layout(tuple(truth)).write(truth.values(), stamp)


def _from_truth(data: bytes) -> dict[str, float]:
    truth = _from_named(data)
    _finite(list(truth.values()))
    return truth


def _to_pose(pose: Pose | None, stamp: int) -> bytes:
    return wire.joint_state_layout(JOINTS if pose else ()).write(pose or (), stamp)


def _from_pose(data: bytes) -> Pose:
    return Pose(*_pick(JOINTS, data))


def _from_target(data: bytes) -> Pose | None:
    hold = wire.joint_state_layout(()).fits(data) or not wire.Reader(data).count()
    return None if hold else _from_pose(data)


def _to_blob(blob: Blob | None, stamp: int) -> bytes:
    """Its corners clockwise from the top left, in fractions of the image; none if it is absent."""
    if blob is None:
        return wire.polygon_layout(0).write((), stamp)
    left, top, right, bottom = blob
    corners = left, top, 0, right, top, 0, right, bottom, 0, left, bottom, 0
    return wire.polygon_layout(4).write(corners, stamp)


def _from_blob(data: bytes) -> Blob | None:
    fields = wire.Reader(data)
    if not (corners := fields.numbers("f", 3 * fields.count())):
        return None
    xs, ys = corners[0::3], corners[1::3]
    if not all(0 <= share <= 1 for share in xs + ys):
        raise InputError("its corners are not fractions of the image, from 0 to 1")
    return Blob(min(xs), min(ys), max(xs), max(ys))


def _from_action(data: bytes) -> np.ndarray:
    fields = wire.Reader(data)
    axes = fields.numbers("f", fields.count())
    if len(axes) != 2 or not all(0 <= axis <= 1 for axis in axes):
        raise InputError("it does not have two axes, each from 0 to 1")
    return np.array(axes, np.float32)


def _to_twist(turn: Turn, stamp: int) -> bytes:
    return wire.TWIST_STAMPED.write((0, 0, 0, 0, 0, turn.rate), stamp)


def _from_twist(data: bytes) -> Turn:
    """It has no duration: the next velocity ends it."""
    (rate,) = _finite(wire.Reader(data).numbers("d", 6)[5:])
    return Turn(rate, 0.0)


def stop_after(turn: Turn, stamp: int) -> tuple[int, Turn]:
    return stamp + nanoseconds(turn.duration), Turn(0.0, 0.0)


def _to_gas(gas: Any, stamp: int) -> bytes:
    """The units and edges on the units' first three principal components."""
    places = principal_components(gas.units, 3)
    points = [Point(x=x, y=y, z=z) for x, y, z in places.tolist()]
    ends = [points[unit] for unit in np.ravel(gas.edges)]
    markers = []
    for name, shape, size, where in [
        ("units", Marker.SPHERE_LIST, 0.05, points),
        ("edges", Marker.LINE_LIST, 0.005, ends),
    ]:
        colour = ColorRGBA(r=0.0, g=0.45, b=0.7, a=1.0)
        marker = Marker(header=header(stamp), ns=name, type=shape, points=where, color=colour)
        marker.scale.x = marker.scale.y = marker.scale.z = size
        markers.append(marker)
    return bytes(serialize_message(MarkerArray(markers=markers)))


@lru_cache(maxsize=2)  # a camera says the same with every frame
def _camera_info(lens: Lens | None) -> bytes:
    message = CameraInfo(header=header(0, OPTICAL_FRAME))
    if lens:
        ideal = lens.intrinsics
        k = ideal.matrix
        message.height, message.width = ideal.height, ideal.width
        message.distortion_model, message.d = lens.model, list(lens.distortion)
        message.k, message.r = k.ravel(), np.eye(3).ravel()
        message.p = np.pad(k, [(0, 0), (0, 1)]).ravel()
        if lens.binning != (1, 1):
            message.binning_x, message.binning_y = lens.binning
        if lens.window:
            roi = message.roi
            roi.x_offset, roi.y_offset, roi.width, roi.height = lens.window
    return bytes(serialize_message(message))


def _to_camera_info(lens: Lens | None, stamp: int) -> bytes:
    return wire.restamped(_camera_info(lens), stamp)


@lru_cache(maxsize=2)
def _info_in(data: bytes) -> Any:
    try:
        return deserialize_message(data, CameraInfo)
    except RuntimeError:  # rclpy's RMWError
        raise struct.error from None


def _read_camera_info(data: bytes) -> Any:
    return _info_in(wire.restamped(data, 0))


def _from_camera_info(data: bytes) -> Lens | None:
    return to_lens(_read_camera_info(data))


def _from_image(data: bytes) -> np.ndarray:
    return to_rgb(wire.read_image(data))


def _from_map(shape: tuple[int, ...], data: bytes) -> np.ndarray:
    ours = wire.image_layout(shape, 4)
    if ours.fits(data) and len(data) >= ours.start + 4 * math.prod(shape):
        values = np.ndarray(shape, "<f4", data, ours.start).copy()
        if math.isfinite(np.vdot(values, values)):
            return values
    return to_map(wire.read_image(data), shape)


_NAMED_KINDS = {
    "rgb": Codec(Image, wire.write_image, _from_image),
    "intrinsics": Codec(
        CameraInfo, lambda ideal, stamp: _to_camera_info(Lens(ideal), stamp), _from_camera_info
    ),
    "joints": Codec(JointState, _to_pose, _from_pose),
    "target": Codec(JointState, _to_pose, _from_target),
    "truth": Codec(JointState, _to_truth, _from_truth),
    "blob": Codec(PolygonStamped, _to_blob, _from_blob),
    "action": Codec(Joy, lambda axes, stamp: wire.JOY.write(axes.tolist(), stamp), _from_action),
    "turn": Codec(TwistStamped, _to_twist, _from_twist),
    "gas": Codec(MarkerArray, _to_gas),
    "lens": Codec(CameraInfo, _to_camera_info, _from_camera_info),
    # A camera's message is passed on as it came.
    "raw": Codec(Image, wire.restamped, _from_image),
    "compressed": Codec(
        CompressedImage, wire.restamped, lambda data: to_rgb(wire.read_compressed_image(data))
    ),
    "moment": Codec(Header, lambda value, stamp: wire.HEADER.write((), stamp), lambda data: True),
}
JOINT_STATES = Codec(JointState, _to_pose, wire.read_joint_state)  # of any joints
# A camera's messages, with their fields, for a `Camera` to read.
CAMERA_INFO = Codec(CameraInfo, _to_camera_info, _read_camera_info)
IMAGES = {
    "raw": Codec(Image, wire.restamped, wire.read_image),
    "compressed": Codec(CompressedImage, wire.restamped, wire.read_compressed_image),
}


def unparsed(codec: Codec) -> Codec:
    """For a reader that may never look inside a message."""
    return Codec(codec.message, wire.restamped)


@cache
def codec(kind: tuple[int, ...] | type | str) -> Codec:
    if isinstance(kind, str):
        return _NAMED_KINDS[kind]
    if isinstance(kind, tuple):
        return Codec(Image, wire.write_image, partial(_from_map, kind))
    return _record(kind)
