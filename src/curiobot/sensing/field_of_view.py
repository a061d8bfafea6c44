"""How much of a calibrated camera's view a model takes."""

from typing import NamedTuple, TypeVar

from curiobot.gaze.field_of_view import NARROWEST, USUAL, GivenFov, assumed_fov
from curiobot.sensing.lens import Fov, Lens

Side = TypeVar("Side")


class FieldOfView(NamedTuple):
    """As a live gate tells it to the stages."""

    fov_x: float  # deg
    fov_y: float  # deg


def swapped(pair: tuple[Side, Side], turned: bool) -> tuple[Side, Side]:
    """Across and down, for a picture that is `turned` on its side."""
    return (pair[1], pair[0]) if turned else pair


def calibrated_fov(given: GivenFov, lens: Lens, turned: bool) -> Fov:
    """The view to take through a fitted lens, which is `turned` if it lies on its side."""
    across, down = assumed_fov(given, *swapped(lens.intrinsics[:2], turned))
    if not any(given):
        across, down = max(across, USUAL[0]), max(down, USUAL[1])
    if lens.is_centred:  # or else a centred view would hold little of the frame, or none
        across, down = swapped(lens.narrowed(swapped((across, down), turned)), turned)
    return max(across, NARROWEST), max(down, NARROWEST)
