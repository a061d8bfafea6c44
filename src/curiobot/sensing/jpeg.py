"""JPEG frames: refusing damaged ones, and cutting them out of an MJPEG stream."""

import io
import re
from typing import NamedTuple

import numpy as np
import simplejpeg
from PIL import Image

from curiobot.core.arrays import MAX_SIDE, Rgb
from curiobot.core.errors import InputError

# Many webcams leave a few spare bytes in every frame. More than that is damage.
_HARMLESS = re.compile(r"Corrupt JPEG data: \d extraneous bytes")
_LENGTH = re.compile(rb"content-length:\s*(\d{1,9})", re.IGNORECASE)
_TIME = re.compile(rb"x-timestamp:\s*(\d{1,12}\.\d+)", re.IGNORECASE)
START, END = b"\xff\xd8", b"\xff\xd9"


def decode_jpeg(data: bytes) -> Rgb:
    """OpenCV would fill a damaged frame with garbage, which looks like an event in the world."""
    try:
        with Image.open(io.BytesIO(data), formats=["JPEG"]) as picture:  # reads only the header
            if max(picture.size) > MAX_SIDE:
                raise ValueError(f"it is over {MAX_SIDE} pixels a side")
            try:
                return simplejpeg.decode_jpeg(data)
            except ValueError as error:
                if not _HARMLESS.match(str(error)):
                    raise
                return np.array(picture.convert("RGB"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"it is not a whole JPEG: {error}") from None


class Part(NamedTuple):
    jpeg: bytes
    arrived: float  # when its first bytes did
    taken: float | None  # s by the camera's own clock, if it says


class Multipart:
    """A part is given as soon as it is whole, a frame's time before the next boundary comes.

    The Rovio sends no Content-Length, and no line break between a JPEG and the boundary.
    """

    def __init__(self, boundary: str) -> None:
        self._boundary = b"--" + boundary.lstrip("-").encode()  # servers differ on the dashes
        self._rest = b""
        self._since = 0.0

    def __len__(self) -> int:
        return len(self._rest)

    def feed(self, data: bytes, now: float) -> list[Part]:
        begun = self._since if START in self._rest else now
        *whole, self._rest = (self._rest + data).split(self._boundary)
        head, _, body = self._rest.partition(b"\r\n\r\n")
        length = _LENGTH.search(head)
        if len(body) >= int(length[1]) if length else body.rstrip(b"\r\n").endswith(END):
            whole, self._rest = [*whole, self._rest], b""
        parts = []
        for text in whole:
            head, _, body = text.partition(b"\r\n\r\n")
            if body and b"text/" not in head.lower():
                taken = _TIME.search(head)
                parts.append(Part(body, begun, float(taken[1]) if taken else None))
                begun = now
        self._since = begun
        return parts
