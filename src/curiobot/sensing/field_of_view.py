"""The field of view of an uncalibrated camera, and how much of a calibrated one a model takes."""

import math
from typing import NamedTuple, TypeVar

from curiobot.gaze.settings import Camera as CameraSettings
from curiobot.sensing.lens import Fov, Lens

Side = TypeVar("Side")
GivenFov = tuple[float | None, float | None]  # None where the user set none

USUAL: Fov = CameraSettings().fov_x, CameraSettings().fov_y  # of a 4:3 frame
NARROWEST, WIDEST = 5.0, 150.0  # degrees, as those settings allow


class FieldOfView(NamedTuple):
    """As a live gate tells it to the stages."""

    fov_x: float  # deg
    fov_y: float  # deg


def swapped(pair: tuple[Side, Side], turned: bool) -> tuple[Side, Side]:
    """Across and down, for a picture that is `turned` on its side."""
    return (pair[1], pair[0]) if turned else pair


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


def calibrated_fov(given: GivenFov, lens: Lens, turned: bool) -> Fov:
    """The view to take through a fitted lens, which is `turned` if it lies on its side."""
    across, down = assumed_fov(given, *swapped(lens.intrinsics[:2], turned))
    if not any(given):
        across, down = max(across, USUAL[0]), max(down, USUAL[1])
    if lens.is_centred:  # or else a centred view would hold little of the frame, or none
        across, down = swapped(lens.narrowed(swapped((across, down), turned)), turned)
    return max(across, NARROWEST), max(down, NARROWEST)
