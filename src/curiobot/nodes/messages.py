"""Each kind of signal as a standard message, and back to exactly the value that was sent."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, get_type_hints

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Point32, PolygonStamped, TwistStamped
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState, Joy
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from curiobot.core.arrays import principal_components
from curiobot.core.camera import Intrinsics, Pose
from curiobot.core.clock import nanoseconds
from curiobot.core.errors import InputError
from curiobot.core.lens import Lens
from curiobot.explore.blobs import Blob
from curiobot.explore.body import Turn
from curiobot.nodes.images import to_image, to_map, to_rgb

JOINTS = ["pan_joint", "tilt_joint"]
OPTICAL_FRAME, BASE_FRAME = "camera_optical", "base_link"


class Codec(NamedTuple):
    """`encode(value, header)` gives a message. `decode(message)` raises InputError on a bad one."""

    message: type
    encode: Callable[[Any, Header], Any]
    decode: Callable[[Any], Any] | None = None
    frame: str = BASE_FRAME


@lru_cache(maxsize=8)  # all messages of a step share their headers
def header(stamp: int, frame: str) -> Header:
    seconds, rest = divmod(stamp, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=rest), frame_id=frame)


def _finite(values: Sequence[float]) -> Sequence[float]:
    if not all(map(math.isfinite, values)):
        raise InputError("it holds NaN or infinity")
    return values


def _to_named(names: Sequence[str], values: Any, header: Header) -> JointState:
    return JointState(header=header, name=list(names), position=list(map(float, values)))


def _from_named(message: JointState) -> dict[str, float]:
    if len(message.name) != len(message.position):
        raise InputError(f"it has {len(message.name)} names and {len(message.position)} positions")
    return dict(zip(message.name, message.position, strict=True))


def _pick(names: Sequence[str], message: JointState) -> Sequence[float]:
    values = _from_named(message)
    try:
        return _finite([values[name] for name in names])
    except KeyError as missing:
        raise InputError(f"it has no {missing}") from None


def _record(kind: Any) -> Codec:
    """JointState is the one standard message that holds stamped, named float64 values."""
    fields, types = kind._fields, list(get_type_hints(kind).values())

    def decode(message: JointState) -> Any:
        return kind(*[cast(x) for cast, x in zip(types, _pick(fields, message), strict=True)])

    return Codec(JointState, partial(_to_named, fields), decode)


def _to_truth(truth: dict[str, float], header: Header) -> JointState:
    return _to_named(list(truth), truth.values(), header)


def _from_truth(message: JointState) -> dict[str, float]:
    _finite(message.position)
    return _from_named(message)


def _to_pose(pose: Pose | None, header: Header) -> JointState:
    return JointState(header=header) if pose is None else _to_named(JOINTS, pose, header)


def _from_pose(message: JointState) -> Pose:
    return Pose(*_pick(JOINTS, message))


def _to_blob(blob: Blob | None, header: Header) -> PolygonStamped:
    """Its corners clockwise from the top left, in fractions of the image; none if it is absent."""
    message = PolygonStamped(header=header)
    if blob is not None:
        left, top, right, bottom = map(float, blob)
        corners = (left, top), (right, top), (right, bottom), (left, bottom)
        message.polygon.points = [Point32(x=x, y=y) for x, y in corners]
    return message


def _from_blob(message: PolygonStamped) -> Blob | None:
    if not (corners := message.polygon.points):
        return None
    xs, ys = [corner.x for corner in corners], [corner.y for corner in corners]
    if not all(0 <= share <= 1 for share in xs + ys):
        raise InputError("its corners are not fractions of the image, from 0 to 1")
    return Blob(min(xs), min(ys), max(xs), max(ys))


def _from_action(message: Joy) -> np.ndarray:
    if len(message.axes) != 2 or not all(0 <= axis <= 1 for axis in message.axes):
        raise InputError("it does not have two axes, each from 0 to 1")
    return np.array(message.axes, np.float32)


def _to_twist(turn: Turn, header: Header) -> TwistStamped:
    message = TwistStamped(header=header)
    message.twist.angular.z = float(turn.rate)
    return message


def _from_twist(message: TwistStamped) -> float:
    return _finite([message.twist.angular.z])[0]


def stop_after(turn: Turn, stamp: int) -> tuple[int, Turn]:
    return stamp + nanoseconds(turn.duration), Turn(0.0, 0.0)


def _to_gas(gas: Any, header: Header) -> MarkerArray:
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
        marker = Marker(header=header, ns=name, type=shape, points=where, color=colour)
        marker.scale.x = marker.scale.y = marker.scale.z = size
        markers.append(marker)
    return MarkerArray(markers=markers)


def _to_camera_info(lens: Intrinsics, header: Header) -> CameraInfo:
    k = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    return CameraInfo(
        header=header,
        height=lens.height,
        width=lens.width,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=k.ravel(),
        r=np.eye(3).ravel(),
        p=np.pad(k, [(0, 0), (0, 1)]).ravel(),
    )


def _from_lens(lens: Lens | None, header: Header) -> CameraInfo:
    if lens is None:
        return CameraInfo(header=header)
    message = _to_camera_info(lens.intrinsics, header)
    message.distortion_model, message.d = lens.model, list(lens.distortion)
    return message


def _restamped(message: Any, header: Header) -> Any:
    message.header.stamp = header.stamp
    return message


def to_lens(message: CameraInfo) -> Lens | None:
    """None for an uncalibrated camera."""
    fx, _, cx, _, fy, cy, *_ = _finite(message.k.tolist())
    if fx == 0:
        return None
    if min(fx, fy, message.width, message.height) <= 0:
        raise InputError("its focal lengths and its size must be positive")
    intrinsics = Intrinsics(message.width, message.height, fx, fy, cx, cy)
    return Lens.checked(intrinsics, message.distortion_model, _finite(message.d))


_NAMED_KINDS = {
    "rgb": Codec(Image, to_image, to_rgb, OPTICAL_FRAME),
    "intrinsics": Codec(CameraInfo, _to_camera_info, to_lens, OPTICAL_FRAME),
    "joints": Codec(JointState, _to_pose, _from_pose),
    "target": Codec(JointState, _to_pose, lambda sent: _from_pose(sent) if sent.name else None),
    "truth": Codec(JointState, _to_truth, _from_truth),
    "blob": Codec(PolygonStamped, _to_blob, _from_blob, OPTICAL_FRAME),
    "action": Codec(Joy, lambda axes, header: Joy(header=header, axes=axes.tolist()), _from_action),
    "turn": Codec(TwistStamped, _to_twist, _from_twist),  # decodes to the rate alone
    "gas": Codec(MarkerArray, _to_gas),
    "lens": Codec(CameraInfo, _from_lens, to_lens, OPTICAL_FRAME),
    "raw": Codec(Image, _restamped),  # a camera's message, passed on as it came
    "compressed": Codec(CompressedImage, _restamped),
    "receipt": Codec(Header, lambda value, header: header, lambda message: True),
}


# A robot's other drivers publish on joint_states too. Their messages read as None.
HEAD_JOINTS = Codec(
    JointState, _to_pose, lambda sent: _from_pose(sent) if set(JOINTS) & set(sent.name) else None
)


def undecoded(message: type) -> Codec:
    return Codec(message, lambda value, header: value, lambda value: value)


def codec(kind: tuple[int, ...] | type | str) -> Codec:
    if isinstance(kind, str):
        return _NAMED_KINDS[kind]
    if isinstance(kind, tuple):
        return Codec(Image, to_image, partial(to_map, shape=kind), OPTICAL_FRAME)
    return _record(kind)
