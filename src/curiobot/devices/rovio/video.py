"""The Rovio's camera."""

import time

from curiobot.devices.camera.driver import CameraDriver
from curiobot.devices.camera.sources import Frame, Mjpeg, VideoSource
from curiobot.devices.rovio.client import STREAM, Rovio, connect
from curiobot.devices.settings import RovioSettings
from curiobot.devices.web import Busy
from curiobot.sensing.jpeg import decode_jpeg


class Stills(VideoSource):
    """Each is stamped with the time of asking, so a slow reply cannot make it seem newer."""

    def __init__(self, settings: RovioSettings) -> None:
        self._rovio, self._period, self._asked = Rovio(settings), 1 / settings.fps, 0.0
        self.name = self._rovio.web.origin

    def read(self) -> Frame | None:
        time.sleep(max(0.0, self._asked + self._period - time.monotonic()))
        self._asked = time.monotonic()
        try:
            jpeg = self._rovio.still()
        except Busy:  # it has no frame ready
            return None
        return Frame(decode_jpeg(jpeg), self._asked, jpeg)

    def close(self) -> None:
        self._rovio.web.close()


def rovio_camera(settings: RovioSettings) -> CameraDriver:
    connect(settings)  # refuses a missing address or a malformed login now
    if settings.video == "stills":
        return CameraDriver(lambda: Stills(settings), settings)
    return CameraDriver(lambda: Mjpeg(connect(settings), STREAM), settings)
