"""The messages of every step, written and read as the CDR bytes that rclpy would make of them.

rclpy builds a Python object for each part of a message at both ends of a hop, which costs several
times what the models do. Here all that a topic repeats is encoded once.
"""

import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from curiobot.core.errors import InputError

OPTICAL_FRAME, BASE_FRAME = "camera_optical", "base_link"
LITTLE_ENDIAN = b"\0\1"
_ORDERS = {b"\0\0": ">", LITTLE_ENDIAN: "<"}
ORIGIN = 4  # bytes of encapsulation, from which each number is aligned to its own size
BODY = 12  # and those of the stamp, with which all these messages begin
_OPENING = struct.Struct("<2s2xiI")


def _padding(at: int, size: int) -> int:
    return (ORIGIN - at) % size


def _fields(*values: int | str | bytes, align: int = 1) -> bytes:
    """What follows the stamp: uint32s, strings and single octets."""
    body = b""
    for value in values:
        if isinstance(value, bytes):
            body += value
            continue
        text = value.encode() + b"\0" if isinstance(value, str) else b""
        body += bytes(_padding(len(body), 4)) + struct.pack("<I", len(text) or value) + text
    return body + bytes(_padding(BODY + len(body), align))


class Layout:
    """A message in which only the stamp and one run of numbers change."""

    def __init__(self, fixed: bytes, count: int = 0, code: str = "d", empty: int = 0) -> None:
        """`code` is the numbers' in `struct`, and `empty` sequences follow them."""
        self.fixed, self.start = fixed, BODY + len(fixed)
        self._whole = struct.Struct(f"{_OPENING.format}{len(fixed)}s{count}{code}{4 * empty}x")
        self._numbers = struct.Struct(f"<{count}{code}")

    def write(self, numbers: Iterable[float], stamp: int) -> bytes:
        return self._whole.pack(LITTLE_ENDIAN, *divmod(stamp, 10**9), self.fixed, *numbers)

    def fits(self, data: bytes) -> bool:
        return data.startswith(self.fixed, BODY) and data.startswith(LITTLE_ENDIAN)

    def read(self, data: bytes) -> tuple[float, ...]:
        return self._numbers.unpack_from(data, self.start)


@lru_cache(maxsize=64)
def joint_state_layout(names: tuple[str, ...]) -> Layout:
    count = len(names)
    return Layout(_fields(BASE_FRAME, count, *names, count, align=8 if count else 1), count, "d", 2)


@lru_cache(maxsize=16)
def image_layout(shape: tuple[int, ...], itemsize: int) -> Layout:
    """Of an RGB frame as rgb8, or a map as 32FC1 or 32FC3. The pixels follow it."""
    height, width, channels = (*shape, 1)[:3]
    encoding, step = "rgb8" if itemsize == 1 else f"32FC{channels}", width * channels * itemsize
    return Layout(_fields(OPTICAL_FRAME, height, width, encoding, b"\0", step, height * step))


@lru_cache
def polygon_layout(corners: int) -> Layout:
    return Layout(_fields(OPTICAL_FRAME, corners), 3 * corners, "f")


HEADER = Layout(_fields(BASE_FRAME))
TWIST_STAMPED = Layout(_fields(BASE_FRAME, align=8), 6)
JOY = Layout(_fields(BASE_FRAME, 2), 2, "f", 1)  # with two axes


def write_image(array: np.ndarray, stamp: int) -> bytes:
    opening = image_layout(array.shape, array.itemsize).write((), stamp)
    return opening + np.ascontiguousarray(array).data


def _order(data: bytes) -> str:
    if (order := _ORDERS.get(data[:2])) is None:
        raise InputError("it is not in plain CDR")
    return order


def stamp_in(data: bytes) -> int:
    seconds, rest = struct.unpack_from(f"{_order(data)}iI", data, ORIGIN)
    return int(seconds * 10**9 + rest)


def restamped(data: bytes, stamp: int) -> bytes:
    if stamp == stamp_in(data):
        return data
    time = struct.pack(f"{_order(data)}iI", *divmod(stamp, 10**9))
    return b"".join((data[:ORIGIN], time, memoryview(data)[BODY:]))


class Reader:
    """Takes the fields after the header in turn, whoever sent them. Too few raise struct.error."""

    def __init__(self, data: bytes) -> None:
        self._data, self._order, self._at = memoryview(data), _order(data), BODY
        self.octets()  # frame_id

    def numbers(self, code: str, count: int) -> tuple[Any, ...]:
        size = struct.calcsize(code)
        at = self._at + _padding(self._at, size) * (count > 0)
        self._at = at + count * size
        return struct.unpack_from(f"{self._order}{count}{code}", self._data, at)

    def count(self) -> int:
        return int(self.numbers("I", 1)[0])

    def octets(self) -> memoryview:
        count = self.count()
        self._at += count
        if self._at > len(self._data):
            raise struct.error
        return self._data[self._at - count : self._at]

    def text(self) -> str:
        return str(self.octets()[:-1], errors="replace")


def read_joint_state(data: bytes) -> tuple[list[str], tuple[float, ...]]:
    """Its names and positions."""
    fields = Reader(data)
    return [fields.text() for _ in range(fields.count())], fields.numbers("d", fields.count())


class RawImage(NamedTuple):
    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: memoryview


class Compressed(NamedTuple):
    format: str
    data: memoryview


def read_image(data: bytes) -> RawImage:
    fields = Reader(data)
    height, width = fields.numbers("I", 2)
    encoding, (is_bigendian,) = fields.text(), fields.numbers("B", 1)
    return RawImage(height, width, encoding, is_bigendian, fields.count(), fields.octets())


def read_compressed_image(data: bytes) -> Compressed:
    fields = Reader(data)
    return Compressed(fields.text(), fields.octets())
