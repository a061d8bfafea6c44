import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sensor_msgs.msg import CompressedImage, Image

from curiobot.core.errors import InputError
from curiobot.explore.blobs import BlobFinder
from curiobot.explore.settings import BlobSettings
from curiobot.sensing.images import to_rgb

RGB = np.zeros((24, 40, 3), np.uint8)
RGB[6:18, 10:30] = 255, 0, 0


def message(encoding, pixels, padding=0, **fields):
    rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1)
    rows = np.pad(rows, [(0, 0), (0, padding)], constant_values=200)
    height, width = pixels.shape[:2]
    sizes = {"height": height, "width": width, "step": rows.shape[1]}
    return Image(encoding=encoding, data=rows.tobytes(), **sizes | fields)


def bayer(pattern):
    mosaic = np.empty(RGB.shape[:2], np.uint8)
    for place, letter in enumerate(pattern):
        cells = slice(place // 2, None, 2), slice(place % 2, None, 2)
        mosaic[cells] = RGB[cells][..., "rgb".index(letter)]
    return mosaic


def yuv(luma_first):
    """BT.601: red is Y 81, U 90, V 240; black is 16, 128, 128."""
    red = RGB[..., 0] > 0
    chroma = np.where(red, np.tile([90, 240], 20), 128)
    planes = [np.where(red, 81, 16), chroma]
    return np.stack(planes if luma_first else planes[::-1], axis=-1).astype(np.uint8)


OPAQUE = np.full((24, 40, 1), 255, np.uint8)
COLOUR = {
    "rgb8": RGB,
    "bgr8": RGB[..., ::-1],
    "rgba8": np.dstack([RGB, OPAQUE]),
    "bgra8": np.dstack([RGB[..., ::-1], OPAQUE]),
    "rgb16": RGB.astype("<u2") * 257,
    "yuv422": yuv(luma_first=False),
    "yuv422_yuy2": yuv(luma_first=True),
    "uyvy": yuv(luma_first=False),
    "yuyv": yuv(luma_first=True),
    "8UC3": RGB[..., ::-1],
    "16UC4": np.dstack([RGB[..., ::-1], OPAQUE]).astype("<u2") * 257,
    "bayer_grbg16": bayer("grbg").astype("<u2") * 257,
    **{f"bayer_{pattern}8": bayer(pattern) for pattern in ("rggb", "bggr", "gbrg", "grbg")},
}
GREY = {
    "mono8": RGB[..., 0],
    "mono16": RGB[..., 0].astype("<u2") * 257,
    "16UC1": RGB[..., 0].astype("<u2") * 257,
    "8UC": RGB[..., 0],
    "64FC1": RGB[..., 0] / 255,
    "32FC1": RGB[..., 0].astype("<f4") / 255,
}


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", COLOUR)
def test_the_red_blob_is_found_in_every_colour_encoding(encoding, padding):
    frame = to_rgb(message(encoding, COLOUR[encoding], padding))
    np.testing.assert_allclose(frame[12, 20], (255, 0, 0), atol=2)
    red, green, blue = BlobFinder(BlobSettings()).find(frame)
    blur = 1 / 24 if "bayer" in encoding else 0  # a mosaic knows an edge to one pixel
    assert red == pytest.approx((0.25, 0.25, 0.75, 0.75), abs=blur + 1e-6)
    assert green is None and blue is None


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize("encoding", GREY)
def test_grey_encodings_give_grey_and_no_blob(encoding, padding):
    frame = to_rgb(message(encoding, GREY[encoding], padding))
    np.testing.assert_array_equal(frame, RGB[..., [0, 0, 0]])
    assert not any(BlobFinder(BlobSettings()).find(frame))


def semi_planar(encoding, padding):
    """Its bytes, as the Linux kernel's documentation lays them out."""
    red = RGB[..., 0] > 0
    chroma = np.where(red[..., None], (240, 90) if encoding == "nv21" else (90, 240), 128)
    full = encoding == "nv24"
    chroma = (chroma if full else chroma[::2, ::2]).reshape(24 if full else 12, -1)
    planes = (np.where(red, 81, 16), padding), (chroma, padding * (1 + full))
    return b"".join(np.pad(rows, [(0, 0), (0, pad)]).astype("u1").tobytes() for rows, pad in planes)


@pytest.mark.parametrize(
    ("encoding", "padding", "height", "step"),
    [
        *(
            (name, padding, 24, 40 + padding)
            for name in ("nv12", "nv21", "nv24")
            for padding in (0, 8)
        ),
        ("nv12", 0, 36, 40),  # these make height x step the size of the data
        ("nv21", 0, 24, 60),
        ("nv24", 0, 24, 120),
    ],
)
def test_semi_planar_yuv(encoding, padding, height, step):
    data = semi_planar(encoding, padding)
    frame = to_rgb(Image(encoding=encoding, height=height, width=40, step=step, data=data))
    np.testing.assert_allclose(frame, RGB, atol=2)


BGR, DEEP = RGB[..., ::-1], np.uint16(257)


@pytest.mark.parametrize(
    ("label", "encoded"),
    [
        ("jpeg", BGR),
        ("png", np.dstack([BGR, OPAQUE])),
        ("rgb8; jpeg compressed bgr8", BGR),
        ("yuv422; jpeg compressed bgr8", BGR),
        ("rgb8; jpeg compressed rgb8", RGB),
        ("bgr8; jpeg compressed", RGB),
        ("rgba16; png compressed bgr16", BGR * DEEP),
        ("rgb16; png compressed rgb16", RGB * DEEP),
        ("8UC3; png compressed ", BGR),
        ("rgb8; tiff compressed ", RGB),
        ("bgr16; tiff compressed ", BGR * DEEP),
        ("rgba8; tiff compressed ", np.dstack([RGB, OPAQUE])),
        ("bayer_rggb8; jpeg compressed mono8", bayer("rggb")),
        ("bayer_gbrg16; png compressed ", bayer("gbrg") * DEEP),
        ("bayer_bggr8; tiff compressed ", bayer("bggr")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_format_of_compressed_image_transport(label, encoded):
    kind = next(kind for kind in ("jpeg", "png", "tiff") if kind in label)
    data = cv2.imencode(f".{kind}", encoded)[1].tobytes()
    frame = to_rgb(CompressedImage(format=label, data=data))
    np.testing.assert_allclose(frame[12, 20], (255, 0, 0), atol=12)


def test_big_endian_pixels():
    assert to_rgb(message("mono16", np.full((2, 2), 0x1234, ">u2"), is_bigendian=1)).max() == 0x12


@pytest.mark.parametrize("kind", [".png", ".jpg"])
def test_compressed_frames(kind):
    data = cv2.imencode(kind, RGB[..., ::-1])[1].tobytes()
    np.testing.assert_allclose(to_rgb(CompressedImage(data=data))[12, 20], (255, 0, 0), atol=12)


def test_a_jpeg_with_a_hole_in_it_is_refused_since_its_garbage_would_be_rewarded():
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    data = cv2.imencode(".jpg", noise)[1].tobytes()
    with pytest.raises(InputError, match="not a whole JPEG"):
        to_rgb(CompressedImage(data=data[:1500] + data[2500:]))


@pytest.mark.parametrize(
    "bad, cause",
    [
        (message("rgb8", RGB, step=80, height=36), "its step is 80"),
        (message("rgb8", RGB, height=25), "bytes"),
        (message("8SC3", RGB), "encoding"),
        (message("rgb8", RGB, width=0), "sides"),
        (message("32FC1", np.full((2, 2), np.nan, "<f4")), "NaN"),
        (message("yuv422", np.zeros((2, 3, 2), np.uint8)), "even"),
        (CompressedImage(data=b"not a picture"), "JPEG"),
        (CompressedImage(), "JPEG"),
        (CompressedImage(format="16UC1; compressedDepth png", data=bytes(40)), "depth image"),
        (Image(encoding="nv21", height=4, width=4, step=4, data=bytes(23)), "23 bytes"),
    ],
)
def test_a_malformed_image_is_refused_with_the_reason(bad, cause):
    with pytest.raises(InputError, match=cause):
        to_rgb(bad)


@given(
    st.sampled_from([*COLOUR, *GREY, "nv12", "nv21", "nv24"]),
    *3 * [st.integers(0, 24)],
    st.binary(max_size=200),
)
def test_any_image_is_a_frame_of_its_size_or_an_input_error(encoding, height, width, step, data):
    data = (data * 600)[: height * step]
    try:
        frame = to_rgb(Image(encoding=encoding, height=height, width=width, step=step, data=data))
    except InputError:
        return
    assert (frame.shape, frame.dtype) == ((height, width, 3), np.uint8)
