"""Separable operators as matrices: on maps this small, two products beat any filter."""

import cv2
import numpy as np

from curiobot.core.arrays import Map

NEGLIGIBLE = 1e-9  # smaller weights are dropped, since they breed slow denormal numbers


def bump(offsets: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian of peak 1."""
    heights = np.exp(-0.5 * np.square(offsets / sigma))
    return np.where(heights < NEGLIGIBLE, 0.0, heights)


def peaks(values: Map, most: int) -> np.ndarray:
    """The flat indices of the highest local maxima, highest first."""
    found = np.flatnonzero(values >= cv2.dilate(values, np.ones((5, 5), np.uint8)))
    return found[np.argsort(-values.flat[found], kind="stable")[:most]]


class Separable:
    """The linear map X -> Σ down · X · acrossᵀ, over its terms (down, across)."""

    def __init__(self, *terms: tuple[np.ndarray, np.ndarray]) -> None:
        self.terms, (downs, acrosses) = terms, zip(*terms, strict=True)
        # Side by side, so that any number of terms takes two products.
        self._down = np.stack(downs, axis=1).reshape(-1, downs[0].shape[1]).astype(np.float32)
        self._across = np.ascontiguousarray(np.hstack(acrosses).T, np.float32)

    def __sub__(self, other: "Separable") -> "Separable":
        return Separable(*self.terms, *((-down, across) for down, across in other.terms))

    def __call__(self, values: Map) -> Map:
        return self._down.dot(values).reshape(-1, len(self._across)).dot(self._across)


def gaussian(shape: tuple[int, int], sigma: float, integral: float = 1.0) -> Separable:
    """Convolution with a 2-D Gaussian, with zeros beyond the border."""
    down, across = (bump(np.subtract.outer(*2 * [np.arange(size)]), sigma) for size in shape)
    return Separable((down * integral / (2 * np.pi * sigma**2), across))


def local_mean(source: tuple[int, int], target: tuple[int, int], sigma: float) -> Separable:
    """Each target cell is a Gaussian mean, `sigma` cells wide, of as much as the source covers."""

    def weights(cells: int, pixels: int) -> np.ndarray:
        places = (np.arange(pixels) + 0.5) * cells / pixels - 0.5
        heights = bump(np.subtract.outer(np.arange(cells), places), sigma)
        return heights / heights.sum(axis=1, keepdims=True)

    return Separable((weights(target[0], source[0]), weights(target[1], source[1])))
