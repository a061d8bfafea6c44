"""Signals as messages, against rclpy's own serialiser, in either byte order."""

import math
from contextlib import suppress

import numpy as np
import pytest
from geometry_msgs.msg import Point32, Polygon, PolygonStamped, Twist, TwistStamped, Vector3
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import CompressedImage, JointState, Joy

from curiobot.core.errors import InputError
from curiobot.core.geometry import Intrinsics, Pose
from curiobot.explore.blobs import Blob
from curiobot.explore.motors import Turn
from curiobot.gaze.signals import View
from curiobot.nodes.conversions.messages import JOINT_STATES, OPTICAL_FRAME, codec, header
from curiobot.sensing.lens import Lens
from tests.nodes.kit import big_endian, to_image

STAMP = 1_700_000_000_123_456_789
NOW, OPTICAL = header(STAMP), header(STAMP, OPTICAL_FRAME)
RNG = np.random.default_rng(0)
FRAME = RNG.integers(0, 256, (5, 7, 3), np.uint8)
MAP, FOVEA = RNG.normal(size=(37, 47)).astype(np.float32), RNG.random((10, 10, 3), np.float32)
VIEW = View(1.5, 0.1, -0.2, True, False, True)
CORNERS = [Point32(x=x, y=y) for x, y in [(0.25, 0.5), (0.75, 0.5), (0.75, 1.0), (0.25, 1.0)]]
CASES = [
    ("rgb", FRAME, to_image(FRAME, OPTICAL)),
    ((37, 47), MAP, to_image(MAP, OPTICAL)),
    ((10, 10, 3), FOVEA, to_image(FOVEA, OPTICAL)),
    (View, VIEW, JointState(header=NOW, name=list(View._fields), position=map(float, VIEW))),
    (
        "target",
        Pose(0.1, -0.2),
        JointState(header=NOW, name=["pan_joint", "tilt_joint"], position=[0.1, -0.2]),
    ),
    ("target", None, JointState(header=NOW)),
    ("truth", {"größe": 1.0}, JointState(header=NOW, name=["größe"], position=[1.0])),
    (
        "blob",
        Blob(0.25, 0.5, 0.75, 1.0),
        PolygonStamped(header=OPTICAL, polygon=Polygon(points=CORNERS)),
    ),
    ("blob", None, PolygonStamped(header=OPTICAL)),
    ("action", np.float32([0.1, 0.9]), Joy(header=NOW, axes=[0.1, 0.9])),
    ("turn", Turn(-0.3, 0.0), TwistStamped(header=NOW, twist=Twist(angular=Vector3(z=-0.3)))),
    ("moment", True, NOW),
]
each_kind = pytest.mark.parametrize(("kind", "value", "message"), CASES, ids=lambda x: str(x)[:12])
stamps = st.integers(-(2**31) * 10**9, 2**31 * 10**9 - 1)
names = st.text(st.characters(min_codepoint=1, codec="utf-8"), max_size=9)
finite = st.floats(allow_nan=False, allow_infinity=False)


@each_kind
def test_rclpy_reads_what_we_write(kind, value, message):
    assert deserialize_message(codec(kind).encode(value, STAMP), type(message)) == message


@each_kind
def test_we_read_what_others_write_and_what_we_do(kind, value, message):
    for data in serialize_message(message), big_endian(message), codec(kind).encode(value, STAMP):
        stamp, read = codec(kind).decode(data)
        assert stamp == STAMP and type(read) is type(value)
        np.testing.assert_equal(read, value)


@each_kind
@given(st.data())
def test_a_damaged_message_is_refused_or_read_and_never_raises_anything_else(
    kind, value, message, data
):
    whole = bytearray(codec(kind).encode(value, STAMP))
    whole[data.draw(st.integers(0, min(len(whole), 120) - 1))] = data.draw(st.integers(0, 255))
    with suppress(InputError):
        codec(kind).decode(bytes(whole[: data.draw(st.integers(0, len(whole)))]))
    with pytest.raises(InputError, match="not a whole"):
        codec(kind).decode(codec(kind).encode(value, STAMP)[:10])


@given(stamps, names, st.dictionaries(names, finite, max_size=5))
def test_named_values_cross_whatever_their_padding(stamp, frame, truth):
    sent = JointState(header=header(stamp, frame), name=list(truth), position=truth.values())
    assert codec("truth").decode(serialize_message(sent)) == (stamp, truth)
    sent.header = header(stamp)
    assert deserialize_message(codec("truth").encode(truth, stamp), JointState) == sent


def test_joints_are_found_by_name_among_a_robots_others():
    mixed = ["tilt_joint", "wheel", "pan_joint"]
    sent = JointState(name=mixed, position=[1.0, 2.0, 3.0], velocity=[4.0] * 3)
    assert JOINT_STATES.decode(serialize_message(sent)) == (0, (mixed, (1.0, 2.0, 3.0)))
    assert codec("joints").decode(serialize_message(sent)) == (0, Pose(3.0, 1.0))


@pytest.mark.parametrize(
    ("values", "why"),
    [(MAP.T, "not a float32 map"), (MAP * math.nan, "NaN"), (MAP + math.inf, "infinity")],
)
def test_maps_cross_only_finite_and_in_their_own_shape(values, why):
    with pytest.raises(InputError, match=why):
        codec(MAP.shape).decode(codec(MAP.shape).encode(values, 0))


def test_a_huge_but_finite_map_crosses():
    values = np.full(MAP.shape, 3e38, np.float32)
    assert (codec(MAP.shape).decode(codec(MAP.shape).encode(values, 0))[1] == values).all()


def test_a_calibration_crosses_and_a_change_of_it_is_seen():
    ideal = Intrinsics.from_fov(64, 48, 47, 37)
    for lens in Lens(ideal), Lens(ideal, "equidistant", (0.1, 0.0, 0.0, 0.2)), None, Lens(ideal):
        data = codec("lens").encode(lens, STAMP)
        assert codec("lens").decode(data) == (STAMP, lens)
    with pytest.raises(InputError, match="not a whole CameraInfo"):
        codec("lens").decode(data[:40])


def test_a_cameras_message_is_passed_on_with_only_its_stamp_changed():
    sent = CompressedImage(header=header(0, "usb_cam"), format="jpeg", data=b"abc")
    messages = serialize_message(sent), big_endian(sent)
    sent.header.stamp = NOW.stamp
    for data in messages:
        assert deserialize_message(codec("compressed").encode(data, STAMP), CompressedImage) == sent
