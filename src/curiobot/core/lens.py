"""From a calibrated camera's frames to those of the ideal pinhole camera that a model assumes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from curiobot.core.arrays import Rgb
from curiobot.core.camera import Intrinsics
from curiobot.core.errors import InputError

# The distortion models of sensor_msgs/CameraInfo, and the coefficients that each may have.
MODELS = {"plumb_bob": (4, 5), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}


class Lens(NamedTuple):
    intrinsics: Intrinsics
    model: str = "plumb_bob"
    distortion: tuple[float, ...] = (0.0,) * 5

    @classmethod
    def checked(cls, intrinsics: Intrinsics, model: str, distortion: Sequence[float]) -> "Lens":
        model = model.lower()
        if model != "equidistant" and not any(distortion):
            return cls(intrinsics)
        if len(distortion) not in MODELS.get(model, ()):
            raise InputError(
                f"distortion model {model!r:.40} with {len(distortion)} coefficients is not "
                f"one of {', '.join(MODELS)}"
            )
        return cls(intrinsics, model, tuple(distortion))

    def rectify(self, frame: Rgb, fov_x: float, fov_y: float) -> Rgb:
        """The same view through a centred pinhole with this field of view, in degrees."""
        maps = _maps(self, frame.shape[1], frame.shape[0], fov_x, fov_y)
        if maps is None:
            return frame
        ideal = cv2.remap(frame, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(ideal, np.uint8)


def _matrix(lens: Intrinsics, width: int, height: int) -> np.ndarray:
    """K for the same view at another resolution."""
    x, y = width / lens.width, height / lens.height
    cx, cy = (lens.cx + 0.5) * x - 0.5, (lens.cy + 0.5) * y - 0.5
    return np.array([[lens.fx * x, 0, cx], [0, lens.fy * y, cy], [0, 0, 1]])


@lru_cache(maxsize=2)
def _maps(
    lens: Lens, width: int, height: int, fov_x: float, fov_y: float
) -> tuple[np.ndarray, np.ndarray] | None:
    """Where each ideal pixel lies in the real frame, or None if none moves by half a pixel."""
    real = _matrix(lens.intrinsics, width, height)
    ideal = _matrix(Intrinsics.from_fov(width, height, fov_x, fov_y), width, height)
    module = cv2.fisheye if lens.model == "equidistant" else cv2
    x, y = module.initUndistortRectifyMap(
        real, np.array(lens.distortion), np.eye(3), ideal, (width, height), cv2.CV_32FC1
    )
    rows, columns = np.ogrid[:height, :width]
    if np.hypot(x - columns, y - rows).max() < 0.5:
        return None
    return cv2.convertMaps(x, y, cv2.CV_16SC2)
