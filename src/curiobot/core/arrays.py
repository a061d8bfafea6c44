"""Names for the arrays that cross between stages."""

import numpy as np
from numpy.typing import NDArray

from curiobot.core.errors import InputError

Rgb = NDArray[np.uint8]  # H x W x 3
Map = NDArray[np.float32]  # a neural map, row 0 at the top of the image
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

MAX_SIDE = 8192  # pixels


def as_rgb(image: object) -> Rgb:
    """`image` as a contiguous RGB frame, or an error that says what is wrong with it."""
    if not isinstance(image, np.ndarray):
        raise InputError(f"a frame must be a NumPy array, not {type(image).__name__}")
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3:
        raise InputError(
            f"a frame must be uint8 with shape H x W x 3, not {image.dtype} {image.shape}"
        )
    if not (0 < image.shape[0] <= MAX_SIDE and 0 < image.shape[1] <= MAX_SIDE):
        raise InputError(f"a frame's sides must be 1 to {MAX_SIDE} pixels, not {image.shape[:2]}")
    return np.ascontiguousarray(image)


def principal_components(points: Floats, count: int) -> Floats:
    """Each point on the first `count` principal axes of them all."""
    centred = points - points.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False)[2][:count]
    # A component's sign is arbitrary; fixing it keeps a picture from flipping between steps.
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    return np.pad(centred @ axes.T, [(0, 0), (0, count - len(axes))])
