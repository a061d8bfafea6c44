"""Calibrations, from sensor_msgs/CameraInfo and from the files that camera_calibration writes.

As in image_geometry, K and D describe a raw image and P a rectified one. R only leads from the
first to the second, and P's fourth column places a stereo partner, so neither turns a look.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from curiobot.core.arrays import MAX_SIDE
from curiobot.core.errors import InputError
from curiobot.core.geometry import Intrinsics
from curiobot.core.yaml_files import read_yaml
from curiobot.sensing.lens import Lens

# The models of sensor_msgs/distortion_models.hpp, and the numbers of coefficients that OpenCV
# takes. It reads the first two alike, and drivers mix their names up.
MODELS = {
    "plumb_bob": (4, 5, 8, 12, 14),
    "rational_polynomial": (4, 5, 8, 12, 14),
    "equidistant": (4,),
}
_ALIASES = {"": "plumb_bob", "radtan": "plumb_bob", "fisheye": "equidistant"}
_ROI = ("x_offset", "y_offset", "width", "height")


def is_rectified(topic: str) -> bool:
    """By the names of image_proc (image_rect, image_rect_color) and of drivers that rectify."""
    name = topic.removesuffix("/compressed").lower().replace("/", "_")
    return not {"rect", "rectified"}.isdisjoint(name.split("_"))


def to_lens(info: Any, rectified: bool = False) -> Lens | None:
    """From anything with the fields of a CameraInfo. None for an uncalibrated camera."""
    k, model, distortion = info.k.tolist(), info.distortion_model, [*map(float, info.d)]
    if rectified:
        model, distortion = "", []
        if info.p[0]:
            k = info.p.reshape(3, 4)[:, :3].ravel().tolist()
    if k[0] == 0:
        return None
    roi = [getattr(info.roi, name) for name in _ROI]
    lens = _lens((info.width, info.height), k, model, distortion)
    return _read_out(lens, roi, (info.binning_x, info.binning_y))


def _lens(size: tuple[int, int], k: Sequence[float], model: str, d: list[float]) -> Lens:
    if not all(map(math.isfinite, [*k, *d])):
        raise InputError("it holds NaN or infinity")
    fx, _, cx, _, fy, cy, *_ = k
    if min(fx, fy) <= 0:
        raise InputError("its focal lengths are not above 0, so the camera is uncalibrated")
    intrinsics = Intrinsics(*size, fx, fy, cx, cy)
    model = _ALIASES.get(model.lower(), model.lower())
    if model == "equidistant" and not any(d[4:]):  # some drivers always send five
        d = d[:4] or [0.0] * 4
    elif not any(d):
        return Lens(intrinsics)
    if len(d) not in MODELS.get(model, ()):
        raise InputError(
            f"distortion model {model!r:.40} with {len(d)} coefficients is not "
            f"one of {', '.join(MODELS)}"
        )
    return Lens(intrinsics, model, tuple(d))


def _read_out(lens: Lens, roi: Sequence[int], binning: Sequence[int]) -> Lens:
    """With the part of the sensor that is read, and its binning. Zeros mean all of it, unbinned.

    image_geometry cuts a rectified image to the same window, whatever `do_rectify` says.
    """
    (left, top, width, height), size = roi, lens.intrinsics[:2]
    window = left, top, width or size[0] - left, height or size[1] - top
    whole = window == (0, 0, *size) or min(window[2:]) <= 0
    across, down = (max(factor, 1) for factor in binning)
    return lens._replace(window=None if whole else window, binning=(across, down))


def read_lens(name: str) -> Lens:
    """From a path, or a file:// address as other camera drivers take it."""
    path = Path(unquote(name[7:]) if name.startswith("file://") else name).expanduser()
    tree = read_yaml(path)
    try:
        if not isinstance(tree, dict):
            raise InputError("it is not a ROS camera calibration")
        tree = _lower(tree)
        size = _count(tree, "image_width"), _count(tree, "image_height")
        if not all(1 <= side <= MAX_SIDE for side in size):
            raise InputError(f"image_width and image_height must be 1 to {MAX_SIDE}")
        k, d = _numbers(tree, "camera_matrix", 9), _numbers(tree, "distortion_coefficients")
        lens = _lens(size, k, str(tree.get("distortion_model") or ""), d)
        given = dict.fromkeys([*_ROI, "binning_x", "binning_y"], 0) | tree
        given |= _lower(roi) if isinstance(roi := tree.get("roi"), dict) else {}
        binning = [_count(given, f"binning_{axis}") for axis in "xy"]
        return _read_out(lens, [_count(given, key) for key in _ROI], binning)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _lower(tree: dict[Any, Any]) -> dict[str, Any]:
    return {str(key).lower(): value for key, value in tree.items()}


def _count(tree: dict[str, Any], key: str) -> int:
    if not 0 <= (count := _numbers(tree, key, 1)[0]) < 2**32:
        raise InputError(f"{key} must be from 0 to 2^32")
    return round(count)


def _numbers(tree: dict[str, Any], key: str, count: int | None = None) -> list[float]:
    if (entry := tree.get(key)) is None:
        raise InputError(f"it has no {key}")
    if isinstance(entry, dict):
        entry = _lower(entry).get("data")
    try:
        numbers = [float(str(text)) for text in (entry if isinstance(entry, list) else [entry])]
    except ValueError:
        raise InputError(f"{key} holds something other than numbers") from None
    if count not in (None, len(numbers)) or not all(map(math.isfinite, numbers)):
        raise InputError(f"{key} should hold {count or 'only'} finite numbers")
    return numbers
