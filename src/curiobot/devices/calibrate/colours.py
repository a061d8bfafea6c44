"""The explorer's colour thresholds, from views with each colour in the middle."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import cv2
import numpy as np

from curiobot.core.arrays import Rgb
from curiobot.core.errors import InputError

GREY, DARK = 0.15, 0.08  # saturation and value below which a hue means nothing
SPARE = 10.0  # deg of hue, for other light
LEAST_APART = 20.0  # deg


def _apart(hues: Any, hue: float) -> Any:
    return abs((hues - hue + 180) % 360 - 180)


def _middle(view: Rgb) -> np.ndarray:
    """Hue in degrees, saturation and value of each pixel in the middle fifth of each side."""
    rows, columns = (slice(2 * side // 5, 3 * side // 5 + 1) for side in view.shape[:2])
    return cv2.cvtColor(view[rows, columns] / np.float32(255), cv2.COLOR_RGB2HSV).reshape(-1, 3)


def calibrate_colours(samples: Mapping[str, Sequence[Rgb]]) -> tuple[dict[str, Any], list[str]]:
    """Settings and remarks. Views in dim and bright light together give thresholds for both."""
    hues: dict[str, float] = {}
    spreads, floors, remarks = [], [], []
    for name, views in samples.items():
        middles = [_middle(view) for view in views]
        coloured = [hsv[(hsv[:, 1] > GREY) & (hsv[:, 2] > DARK)] for hsv in middles]
        if any(len(kept) < len(whole) / 2 for kept, whole in zip(coloured, middles, strict=True)):
            raise InputError(f"the middle of the {name} sample is grey or dark")
        hsv = np.concatenate(coloured)
        hues[name] = hue = float(np.angle(np.exp(1j * np.radians(hsv[:, 0])).mean(), deg=True))
        spreads.append(float(np.percentile(_apart(hsv[:, 0], hue), 95)))
        if spreads[-1] > 45:
            raise InputError(f"the middle of the {name} sample holds several colours: come closer")
        floors.append(np.percentile(hsv[:, 1:], 5, axis=0))
        remarks.append(f"The hue of {name} is {hue % 360:.0f}° ± {spreads[-1]:.0f}°.")
    for one, other in combinations(hues, 2):
        if _apart(hues[one], hues[other]) < LEAST_APART:
            raise InputError(f"the {one} and {other} samples have nearly the same hue")
    saturation, value = np.min(floors, axis=0).tolist()
    values = {
        "blobs.colours": " ".join(hues),
        **{f"blobs.{name}_hue": round(hue) % 360 * 1.0 for name, hue in hues.items()},
        "blobs.hue_tolerance": round(max(spreads) + SPARE, 1),
        "blobs.min_saturation": round(0.7 * saturation, 2),
        "blobs.min_value": round(0.5 * value, 2),
    }
    return values, remarks
