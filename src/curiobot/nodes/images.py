"""sensor_msgs/Image and CompressedImage as arrays.

This needs no cv_bridge, whose builds differ on YUV, 16-bit and padded images and on NumPy 2.
"""

import io
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image
from sensor_msgs.msg import CompressedImage, Image

from curiobot.core.arrays import MAX_SIDE, Map, Rgb
from curiobot.core.errors import InputError
from curiobot.sensing.jpeg import START, decode_jpeg


class Encoding(NamedTuple):
    dtype: str
    channels: int
    to_rgb: int | None  # an OpenCV conversion


# OpenCV names a Bayer pattern by its second row's second and third pixels; ROS by its first four.
_BAYER = {
    "rggb": cv2.COLOR_BayerBG2RGB,
    "bggr": cv2.COLOR_BayerRG2RGB,
    "gbrg": cv2.COLOR_BayerGR2RGB,
    "grbg": cv2.COLOR_BayerGB2RGB,
}
_COLOUR = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    **{f"bayer_{pattern}": (1, code) for pattern, code in _BAYER.items()},
}
ENCODINGS = {
    **{f"{name}8": Encoding("u1", *layout) for name, layout in _COLOUR.items()},
    **{f"{name}16": Encoding("u2", *layout) for name, layout in _COLOUR.items()},
    **dict.fromkeys(["yuv422", "uyvy"], Encoding("u1", 2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(["yuv422_yuy2", "yuyv"], Encoding("u1", 2, cv2.COLOR_YUV2RGB_YUY2)),
    "8uc1": Encoding("u1", 1, cv2.COLOR_GRAY2RGB),
    "32fc1": Encoding("f4", 1, cv2.COLOR_GRAY2RGB),  # as a frame: 0 is black and 1 is white
    "32fc3": Encoding("f4", 3, None),
}


def _check_size(width: int, height: int) -> None:
    if not (0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE):
        raise InputError(f"it is {width} x {height}, but sides must be 1 to {MAX_SIDE} pixels")


def _pixels(message: Image) -> tuple[np.ndarray, Encoding]:
    """An H x W x channels view of the message's data, without the padding of its rows."""
    name, height, width, step = message.encoding, message.height, message.width, message.step
    if (encoding := ENCODINGS.get(name.lower())) is None:
        raise InputError(f"its encoding {name!r:.40} is not one of {', '.join(ENCODINGS)}")
    dtype = np.dtype((">" if message.is_bigendian else "<") + encoding.dtype)
    pixel = encoding.channels * dtype.itemsize
    _check_size(width, height)
    if step < width * pixel:
        raise InputError(
            f"its step is {step}, but {width} {name} pixels take {width * pixel} bytes"
        )
    if len(message.data) != height * step:
        raise InputError(f"it has {len(message.data)} bytes, not height x step = {height * step}")
    shape, strides = (height, width, encoding.channels), (step, pixel, dtype.itemsize)
    pixels: np.ndarray = np.ndarray(shape, dtype, message.data, strides=strides)
    if dtype.kind == "f" and not np.isfinite(pixels).all():
        raise InputError("it holds NaN or infinity")
    return pixels, encoding


def _decompress(message: CompressedImage) -> Rgb:
    if (data := bytes(message.data)).startswith(START):
        return decode_jpeg(data)
    try:
        with PIL.Image.open(io.BytesIO(data), formats=["PNG"]) as picture:
            width, height = picture.size  # from its header alone
    except (OSError, PIL.Image.DecompressionBombError):
        raise InputError("it is not a JPEG or PNG image of a usable size") from None
    _check_size(width, height)
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    if (bgr := cv2.imdecode(np.frombuffer(data, np.uint8), flags)) is None:
        raise InputError("its compressed data is corrupt")
    return np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8)


def to_rgb(message: Image | CompressedImage) -> Rgb:
    if hasattr(message, "format"):  # not by class, since a bag's messages have their own
        return _decompress(message)
    pixels, encoding = _pixels(message)
    if encoding.channels == 2 and message.width % 2:
        raise InputError(f"{message.encoding} needs an even width, not {message.width}")
    if encoding.dtype == "u2":
        pixels = (pixels >> 8).astype(np.uint8)
    elif encoding.dtype == "f4":
        pixels = (pixels.clip(0, 1) * 255 + 0.5).astype(np.uint8)
    pixels = np.ascontiguousarray(pixels)
    if encoding.to_rgb is None:
        return pixels
    return np.asarray(cv2.cvtColor(pixels, encoding.to_rgb), np.uint8)


def to_map(message: Image, shape: tuple[int, ...]) -> Map:
    pixels, encoding = _pixels(message)
    if encoding.dtype != "f4" or pixels.shape != (*shape, 1)[:3]:
        raise InputError(f"it is {message.encoding} {pixels.shape}, not a float32 map {shape}")
    return np.array(pixels, np.float32, order="C").reshape(shape)
