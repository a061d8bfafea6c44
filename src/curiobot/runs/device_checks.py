"""Refusing, before a run starts, device settings that cannot work."""

from typing import Any

from curiobot.core.errors import InputError
from curiobot.devices.addresses import rovio_login
from curiobot.devices.camera.sources import find_source
from curiobot.devices.heads.head import limits_of
from curiobot.devices.heads.pan_tilt import make_head
from curiobot.devices.rovio.client import connect
from curiobot.devices.settings import DeviceSettings
from curiobot.runs.settings import RunSettings
from curiobot.sensing.calibration import read_lens


def check_devices(run: RunSettings, settings: Any) -> None:
    """It opens no device. The emulators bring addresses of their own."""
    gaze = run.stack == "gaze"
    if calibration := (run.webcam if gaze else run.rovio).calibration:
        read_lens(calibration)
    if not gaze:
        rovio_login()
    if run.robot != "hardware":
        return
    if run.use_sim_time:
        raise InputError("hardware runs in real time, so use_sim_time must be false")
    if not gaze:
        connect(run.rovio)
        return
    find_source(run.webcam)
    if not run.live.fixed_camera:
        make_head(DeviceSettings.of(run), limits_of(settings.head))
