"""The gate's decoder against the real cv_bridge."""

import numpy as np
import pytest
from cv_bridge import CvBridge
from sensor_msgs.msg import Image

from curiobot.sensing.images import ENCODINGS, read_pixels, to_rgb

HEIGHT, WIDTH = 24, 32
TYPES = [name for name in ENCODINGS if name[0].isdigit()]  # which name no colours
COLOURS = [name for name in ENCODINGS if name not in (*TYPES, "uyvy", "yuyv")]
LAYOUTS = pytest.mark.parametrize(("padding", "order"), [(0, "<"), (3, "<"), (0, ">")])


def noise(name, padding=0, order="<"):
    dtype, channels, _ = ENCODINGS[name]
    values = np.random.default_rng(0).random((HEIGHT, WIDTH + padding, channels))
    values = (values * (256 ** int(dtype[1]) if dtype[0] == "u" else 1)).astype(order + dtype)
    return Image(
        height=HEIGHT,
        width=WIDTH,
        encoding=name.upper() if name in TYPES else name,
        is_bigendian=int(order == ">"),
        step=values[0].nbytes,
        data=values.tobytes(),
    )


@LAYOUTS
@pytest.mark.parametrize("name", COLOURS + TYPES)
def test_the_samples_are_the_same(name, padding, order):
    message = noise(name, padding, order)
    theirs = np.atleast_3d(CvBridge().imgmsg_to_cv2(message))
    assert np.array_equal(read_pixels(message).values, theirs)


@LAYOUTS
@pytest.mark.parametrize("name", COLOURS)
def test_the_colours_are_the_same(name, padding, order):
    """Of 16 bits we keep the upper 8, where cv_bridge rounds."""
    message = noise(name, padding, order)
    apart = abs(to_rgb(message).astype(int) - CvBridge().imgmsg_to_cv2(message, "rgb8"))
    assert apart.max() <= name.endswith("16")


@pytest.mark.parametrize(("new", "old"), [("uyvy", "yuv422"), ("yuyv", "yuv422_yuy2")])
def test_a_new_name_is_read_as_cv_bridge_reads_the_old_one(new, old):
    assert np.array_equal(to_rgb(noise(new)), CvBridge().imgmsg_to_cv2(noise(old), "rgb8"))


@pytest.mark.parametrize("kind", ["jpg", "png", "tiff"])
@pytest.mark.parametrize("name", ["bgr8", "mono8"])
def test_a_compressed_picture_is_the_same(name, kind):
    bridge = CvBridge()
    message = bridge.cv2_to_compressed_imgmsg(bridge.imgmsg_to_cv2(noise(name)), kind)
    theirs = np.atleast_3d(bridge.compressed_imgmsg_to_cv2(message))[..., ::-1]
    assert (to_rgb(message) == theirs).all()
