"""The field of view that an uncalibrated camera is taken to have."""

import math

from curiobot.gaze.settings import Camera

Fov = tuple[float, float]  # degrees across and down
GivenFov = tuple[float | None, float | None]  # None where the user set none

USUAL: Fov = Camera().fov_x, Camera().fov_y  # of a 4:3 frame
NARROWEST, WIDEST = 5.0, 150.0  # degrees, as those settings allow


def _scaled(angle: float, ratio: float) -> float:
    """What a side spans that has `ratio` times as many square pixels as one that spans `angle`."""
    spans = 2 * math.degrees(math.atan(ratio * math.tan(math.radians(angle) / 2)))
    return min(max(round(spans, 2), NARROWEST), WIDEST)


def assumed_fov(given: GivenFov, width: int, height: int) -> Fov:
    """What is unset follows from square pixels. With nothing set, the longer side spans 47°."""
    across, down = given
    if across:
        return across, down or _scaled(across, height / width)
    if down:
        return _scaled(down, width / height), down
    if height > width:
        return assumed_fov(given, height, width)[::-1]
    if math.isclose(width / height, 4 / 3, rel_tol=0.01):
        return USUAL
    return assumed_fov((USUAL[0], None), width, height)
