"""Separable operators as matrices: on maps this small, two products beat any filter."""

import cv2
import numpy as np

from curiobot.core.arrays import Map

NEGLIGIBLE = 1e-9  # smaller weights are dropped, since they breed slow denormal numbers


def bump(offsets: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian of peak 1."""
    heights = np.exp(-0.5 * np.square(offsets / sigma))
    return np.where(heights < NEGLIGIBLE, 0.0, heights)


def highest(values: Map) -> float:
    """The maximum, without the fixed cost of a NumPy reduction, which outweighs a small map."""
    return float(values.item(values.argmax()))


def peaks(values: Map, most: int) -> np.ndarray:
    """The flat indices of the highest local maxima, highest first."""
    found = np.flatnonzero(values >= cv2.dilate(values, np.ones((5, 5), np.uint8)))
    return found[np.argsort(-values.flat[found], kind="stable")[:most]]


class Separable:
    """The linear map X -> down · X · acrossᵀ."""

    def __init__(self, down: np.ndarray, across: np.ndarray) -> None:
        self._down = np.ascontiguousarray(down, np.float32)
        self._across = np.ascontiguousarray(across.T, np.float32)

    def __call__(self, values: Map) -> Map:
        return self._down.dot(values).dot(self._across)


def gaussian(shape: tuple[int, int], sigma: float, integral: float = 1.0) -> Separable:
    """Convolution with a 2-D Gaussian, with zeros beyond the border."""
    down, across = (bump(np.subtract.outer(*2 * [np.arange(size)]), sigma) for size in shape)
    return Separable(down * integral / (2 * np.pi * sigma**2), across)


def area_resize(source: tuple[int, int], target: tuple[int, int]) -> Separable:
    """Each target cell is the mean of the source area that it covers."""

    def overlaps(cells: int, pixels: int) -> np.ndarray:
        edges = np.linspace(0, pixels, cells + 1)
        covered = np.clip(np.subtract.outer(edges, np.arange(pixels)), 0, 1)
        return np.diff(covered, axis=0) * cells / pixels

    return Separable(*map(overlaps, target, source))


def local_mean(source: tuple[int, int], target: tuple[int, int], sigma: float) -> Separable:
    """Each target cell is a Gaussian mean, `sigma` cells wide, of as much as the source covers."""

    def weights(cells: int, pixels: int) -> np.ndarray:
        places = (np.arange(pixels) + 0.5) * cells / pixels - 0.5
        heights = bump(np.subtract.outer(np.arange(cells), places), sigma)
        return heights / heights.sum(axis=1, keepdims=True)

    return Separable(*map(weights, target, source))
