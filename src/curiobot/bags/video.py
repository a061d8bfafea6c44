"""A video file, as a fixed camera."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2

from curiobot.bags.shot import Shot
from curiobot.core.clock import nanoseconds
from curiobot.core.errors import InputError

_TEXT = int.from_bytes(b"ansi", "little")  # FFmpeg would film a text file as it scrolls by


class Video:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.notes: list[str] = []
        # Packets are counted without decoding them, since the count in a header may be too low.
        video, self.frames = self._open(cv2.CAP_PROP_FORMAT, -1), 0
        rate, declared = video.get(cv2.CAP_PROP_FPS), video.get(cv2.CAP_PROP_FRAME_COUNT)
        while video.get(cv2.CAP_PROP_FOURCC) != _TEXT and video.grab():
            self.frames += 1
        video.release()
        if not (self.frames and 0 < rate < math.inf):
            raise InputError(f"{path} is neither a bag nor a video that can be read")
        self._period = nanoseconds(1 / rate)
        if self.frames < round(declared):  # said now, since a run may end before `shots` does
            self.notes.append(f"The video claims {round(declared)} frames, but has {self.frames}.")

    def _open(self, *properties: int) -> cv2.VideoCapture:
        return cv2.VideoCapture(str(self._path.absolute()), cv2.CAP_FFMPEG, properties)

    def shots(self) -> Iterator[Shot]:
        video, stamp, count = self._open(), -self._period, 0
        try:
            while (bgr := video.read()[1]) is not None:
                shown = nanoseconds(video.get(cv2.CAP_PROP_POS_MSEC) / 1000)  # 0 if it has no time
                stamp, count = shown if shown > stamp else stamp + self._period, count + 1
                yield Shot(stamp, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
        finally:
            video.release()
        if count < self.frames:
            self.notes.append(f"The video has {self.frames} frames, of which {count} decode.")

    def close(self) -> None:
        pass
