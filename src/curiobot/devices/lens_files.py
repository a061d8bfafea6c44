"""Camera calibration files, as ROS's camera_calibration writes them."""

import math
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from curiobot.core.arrays import MAX_SIDE
from curiobot.core.camera import Intrinsics
from curiobot.core.errors import InputError
from curiobot.core.lens import Lens
from curiobot.core.yaml_files import read_yaml


def read_lens(name: str) -> Lens:
    """From a path, or a file:// address as other camera drivers take it."""
    path = Path(unquote(name[7:]) if name.startswith("file://") else name).expanduser()
    tree = read_yaml(path)
    try:
        if not isinstance(tree, dict):
            raise InputError("it is not a ROS camera calibration")
        tree = {key.lower(): value for key, value in tree.items()}
        (width,), (height,) = _numbers(tree, "image_width", 1), _numbers(tree, "image_height", 1)
        fx, _, cx, _, fy, cy, *_ = _numbers(tree, "camera_matrix", 9)
        if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
            raise InputError(f"image_width and image_height must be 1 to {MAX_SIDE}")
        if min(fx, fy) <= 0:
            raise InputError("its focal lengths are not above 0, so the camera is uncalibrated")
        return Lens.checked(
            Intrinsics(round(width), round(height), fx, fy, cx, cy),
            str(tree.get("distortion_model") or "plumb_bob"),
            _numbers(tree, "distortion_coefficients"),
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _numbers(tree: dict[str, Any], key: str, count: int | None = None) -> list[float]:
    if (entry := tree.get(key)) is None:
        raise InputError(f"it has no {key}")
    if isinstance(entry, dict):
        entry = {name.lower(): value for name, value in entry.items()}.get("data")
    try:
        numbers = [float(str(text)) for text in (entry if isinstance(entry, list) else [entry])]
    except ValueError:
        raise InputError(f"{key} holds something other than numbers") from None
    if count not in (None, len(numbers)) or not all(map(math.isfinite, numbers)):
        raise InputError(f"{key} should hold {count or 'only'} finite numbers")
    return numbers


def lens_for(calibration: Lens | None, width: int, height: int, fov: tuple[float, float]) -> Lens:
    """The lens of frames of this size: the calibrated one, or else an ideal one with `fov`."""
    if calibration is None:
        return Lens(Intrinsics.from_fov(width, height, *fov))
    old = calibration.intrinsics
    x, y = width / old.width, height / old.height
    if not math.isclose(x, y, rel_tol=0.02):  # a camera crops its sensor for another shape
        raise InputError(
            f"the calibration is for {old.width} x {old.height} frames, but the camera gives "
            f"{width} x {height}"
        )
    cx, cy = (old.cx + 0.5) * x - 0.5, (old.cy + 0.5) * y - 0.5
    return calibration._replace(
        intrinsics=Intrinsics(width, height, old.fx * x, old.fy * y, cx, cy)
    )
