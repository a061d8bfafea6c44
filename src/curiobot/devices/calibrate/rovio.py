"""How far and for how long a Rovio turns, as its own camera sees it."""

import math
import time
from contextlib import suppress
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from curiobot.devices.calibrate.alignment import PAN, turn_between
from curiobot.devices.camera.driver import CameraDriver
from curiobot.devices.camera.sources import Frame
from curiobot.devices.driver import Fault
from curiobot.devices.rovio.base import RovioBase
from curiobot.devices.rovio.client import Drive, Rovio
from curiobot.devices.rovio.video import rovio_camera
from curiobot.devices.settings import RovioSettings

SIZES = (1, 2)  # units; after a larger turn too little of the view is left to compare
REPEATS = 6  # of each
MOST_TURNS = 80
MARGIN = 1.25  # on the times
NEAR = math.radians(1)


class Trial(NamedTuple):
    units: int
    angle: float  # deg
    began: float  # s from the command to the first frame that shows the turn
    ended: float  # and to the first that shows it complete


def calibrate_rovio(settings: RovioSettings, wait: float) -> tuple[dict[str, Any], list[str]]:
    """Settings and remarks. `wait` is how long each turn is watched for."""
    rovio = Rovio(settings)
    if (report := rovio.report()).docked or report.state:
        raise Fault("take the Rovio off its dock, and stand it where it can turn on the spot")
    with RovioBase(settings):  # which sets the head and the resolution, as for a run
        pass
    try:
        with rovio_camera(settings.model_copy(update={"latency": 0.0})) as camera:
            trials = _trials(rovio, camera, settings, wait)
    finally:
        with suppress(Fault):
            rovio.drive(Drive.STOP)
    units, angles, began, ended = np.array(trials).T
    small, large = (float(np.median(angles[units == size])) for size in SIZES)
    step, latency = (large - small) / (SIZES[1] - SIZES[0]), float(np.median(began))
    values = {
        "rovio.turn_step": round(step, 2),
        "rovio.turn_offset": round(small - step * SIZES[0], 2),
        "rovio.latency": round(MARGIN * latency, 3),
        "rovio.turn_time": round(max(MARGIN * float(((ended - latency) / units).max()), 0.001), 3),
    }
    spreads = (angles[units == size].std() for size in SIZES)
    remarks = [
        f"An angle of {size} turns it {degrees:.1f}° ± {spread:.1f}°."
        for size, degrees, spread in zip(SIZES, (small, large), spreads, strict=True)
    ]
    return values, remarks


def _trials(
    rovio: Rovio, camera: CameraDriver, settings: RovioSettings, wait: float
) -> list[Trial]:
    """To and fro while the view has detail in it, and otherwise on to the left."""
    trials: list[Trial] = []
    pattern, lost = cycle([way * size for size in SIZES for way in (1, -1)]), False
    for _ in range(MOST_TURNS):
        if all(sum(trial.units == size for trial in trials) >= REPEATS for size in SIZES):
            return trials
        units = SIZES[-1] if lost else next(pattern)
        frames = [camera.frame_after(time.monotonic())]
        camera.on_frame, sent = frames.append, time.monotonic()
        rovio.turn(units, settings.turn_speed)
        camera.frame_after(time.monotonic() + wait)
        camera.on_frame = lambda frame: None
        trial = _measure(frames, units, sent, settings.fov_x)
        trials += [trial] if trial else []
        lost = trial is None
    raise Fault(
        "cannot tell how far the Rovio turns. Stand it among still things with upright edges; "
        "if it is slow, raise --wait"
    )


def _measure(frames: list[Frame], units: int, sent: float, fov: float) -> Trial | None:
    first, last, widest = frames[0].rgb, frames[-1].rgb, math.radians(0.85 * fov)
    turn = turn_between(first, last, PAN, fov, -widest, widest)
    if not turn.clear or turn.at * units < 2 * NEAR:
        return None

    def shows(frame: Frame, view: np.ndarray) -> bool:
        match = turn_between(view, frame.rgb, PAN, fov, -3 * NEAR, 3 * NEAR)
        return match.clear and abs(match.at) < NEAR

    began = next((frame.time for frame in frames[1:] if not shows(frame, first)), None)
    ended = next((frame.time for frame in frames[1:-1] if shows(frame, last)), None)
    if began is None or ended is None:  # it was still turning
        return None
    return Trial(abs(units), abs(math.degrees(turn.at)), max(began - sent, 0.0), ended - sent)
