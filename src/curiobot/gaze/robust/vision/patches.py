"""Patches of change, and how like a lamp's each is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from curiobot.core.arrays import Floats, Map
from curiobot.core.compiling import in_place_nogil
from curiobot.gaze.robust.vision.alignment import EDGE

MAX_PATCHES = 3  # in a frame; the strongest are kept
LEAST = 4  # pixels. The blur spreads any light over more, so fewer are a sliver of an edge
LEAST_LIT = 12  # pixels of a light that is told from what it touches
BROAD = 4.0  # pixels of radius. A glint on someone is smaller, and noise seldom as large
BURNT = 0.93  # a colour channel that may be clipped
ROUGH = 0.05  # share of fine detail in a ratio of pictures, at which it is half like a lamp's
RAGGED = 0.3  # and the same for its shapelessness
JOIN, AROUND = np.ones((5, 5), np.uint8), np.ones((3, 3), np.uint8)


@dataclass(eq=False)
class Patch:
    row: float
    column: float
    radius: float  # px
    change: float  # the largest, negative if it darkened
    cut: bool  # by the edge of the view
    others: np.ndarray  # 1 at the changed pixels that belong to something else
    before: Map  # the two pictures that it lies between
    seen: Map

    def distance(self, pixel: Sequence[float]) -> float:
        return math.dist(pixel, (self.row, self.column))

    @cached_property
    def likeness(self) -> float:
        """To a lamp's, from 0 to 1. People seldom make one broad change with none beside it."""
        likeness = _likeness_to_a_lamp(self)
        alone = not self.cut and cv2.countNonZero(self.others) < self.radius**2
        plausible = BROAD - 0.5 < self.radius < 2 * BROAD and likeness > 0.15
        return likeness**0.5 if alone and plausible else likeness


class Changes:
    """The changes between two pictures, less those that have been explained."""

    def __init__(self, motion: Map, before: Map, seen: Map, faintest: float, some: bool) -> None:
        self.before, self.seen, self.faintest, self.some = before, seen, faintest, some
        self.whole, self.left = motion, motion.copy() if some else motion
        self.explained: list[tuple[int, int, float, float]] = []  # row, column, radius and size
        self._found: list[Patch] | None = None

    def largest(self, row: int, column: int, radius: float) -> float:
        if not self.some:
            return 0.0
        return float(np.abs(self.whole[_window(row, column, radius)]).max(initial=0))

    def within(self, row: int, column: int, radius: float) -> tuple[float, float, float]:
        """The sum of what is left near a pixel, and the row and column of its middle."""
        if not self.some:
            return 0.0, row, column
        rows, columns = window = _window(row, column, radius)
        moments = cv2.moments(np.abs(self.left[window]))
        total = moments["m00"] + 1e-9
        return total, rows.start + moments["m01"] / total, columns.start + moments["m10"] / total

    def explain(self, row: int, column: int, radius: float) -> None:
        self.explained.append((row, column, radius, self.largest(row, column, radius / 2)))
        self._found = None
        cv2.circle(self.left, (column, row), round(radius + 1), (0,), cv2.FILLED)

    def patches(self) -> list[Patch]:
        """Changed pixels that lie close together, so that one large effect is one patch.

        Where that joins a light to something else, such as a person, the light comes first.
        """
        if self._found is None:
            self._found = self._find()
        return self._found

    def _find(self) -> list[Patch]:
        if not (self.some and (count := cv2.countNonZero(self.left))):
            return []
        changed = (self.left != 0).view(np.uint8)
        found = _joined(cv2.dilate(changed, JOIN), changed, self)
        lit = _only_lit(self.left, self.before, self.seen)
        if LEAST_LIT <= cv2.countNonZero(lit) < 0.7 * count:
            lights = (p for p in _joined(lit, lit, self)[:2] if p.radius > 2)
            found[:0] = [p for p in lights if p.likeness > 0.7]
        return [patch for patch in found if not self._is_fringe(patch)]

    def _is_fringe(self, patch: Patch) -> bool:
        return any(
            patch.distance(spot) < radius * (1 + (abs(patch.change) < size / 2))
            for *spot, radius, size in self.explained
        )


def _window(row: int, column: int, radius: float) -> tuple[slice, ...]:
    reach = math.ceil(radius)
    return tuple(slice(max(at - reach, 0), max(at + reach + 1, 0)) for at in (row, column))


def _joined(regions: np.ndarray, chosen: np.ndarray, within: Changes) -> list[Patch]:
    pixels, motion = np.flatnonzero(chosen), within.whole
    labels = cv2.connectedComponents(regions)[1].take(pixels)
    changes, found = motion.take(pixels), []
    for label in np.argsort(-np.bincount(labels, np.abs(changes)), kind="stable")[:MAX_PATCHES]:
        own = changes[inside := labels == label]
        if len(own) < LEAST or abs(peak := own.item(np.abs(own).argmax())) < within.faintest:
            continue
        rows, columns = np.divmod(pixels[inside], motion.shape[1])
        weights = own * own  # so that a lamp is told from the glow round it
        row, column = (float(at.dot(weights) / weights.sum()) for at in (rows, columns))
        radius = math.sqrt(2 * np.mean((rows - row) ** 2 + (columns - column) ** 2))
        far = min(motion.shape[0] - 1 - rows.max(), motion.shape[1] - 1 - columns.max())
        others = (motion != 0).view(np.uint8)
        others[rows, columns] = 0
        cut = min(rows.min(), columns.min(), far) <= EDGE
        found.append(Patch(row, column, radius, peak, cut, others, within.before, within.seen))
    return found


def _only_lit(motion: Map, before: Map, seen: Map) -> np.ndarray:
    """The changed pixels whose three colours, and whose neighbours, were scaled much alike."""
    lit = np.zeros(motion.shape, np.uint8)
    _mark_lit(motion, before, seen, lit)
    return lit


@in_place_nogil
def _mark_lit(motion: Map, before: Map, seen: Map, lit: np.ndarray) -> None:
    for y in range(1, motion.shape[0] - 1):
        for x in range(1, motion.shape[1] - 1):
            if motion[y, x] != 0:
                low, high, green = math.inf, -math.inf, 0.0
                for c in range(3):
                    ratio = math.log((seen[y, x, c] + 0.03) / (before[y, x, c] + 0.03))
                    low, high = min(low, ratio), max(high, ratio)
                    green = ratio if c == 1 else green
                around = 0.0
                for i, j in (y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1):
                    around += (
                        math.log((abs(seen[i, j, 1]) + 0.03) / (abs(before[i, j, 1]) + 0.03)) / 4
                    )
                size = abs(green)
                lit[y, x] = high - low < 0.3 * size and abs(around - green) < 0.15 * size


def _likeness_to_a_lamp(patch: Patch) -> float:
    """From 0 to 1. A lamp multiplies the light on texture that stays put, so that the ratio of the
    two pictures is smooth, of one tint and of one sign. What hides things leaves detail."""
    window = _window(round(patch.row), round(patch.column), patch.radius + 2)
    was, now = patch.before[window], patch.seen[window]
    ratios = np.log((abs(now) + 0.03) / (abs(np.where(was < 0, now, was)) + 0.03)) * (now >= 0)
    if (burnt := np.maximum(was, now) > BURNT).any():  # the light round it tells what it would show
        weights = np.float32(~burnt)
        sums = (cv2.GaussianBlur(it.sum(axis=2), (0, 0), 2) for it in (ratios * weights, weights))
        around = (next(sums) / (next(sums) + 1e-6))[..., None]
        ratios = np.where(burnt & (abs(around) > abs(ratios)), around, ratios)
    ratios[cv2.dilate(patch.others[window], AROUND) > 0] = 0
    colours = ratios.reshape(-1, 3).astype(float)
    energies, tints = np.linalg.eigh(np.einsum("ij,ik", colours, colours) + 1e-9 * np.eye(3))
    ratio = ratios.dot(tints[:, -1])
    detail = np.square(ratio - cv2.blur(ratio, (3, 3))).sum() / energies[-1]
    one_sign = abs((ratio * abs(ratio)).sum()) / energies[-1]
    one_tint = energies[-1] / energies.sum()
    smooth = 1 / (1 + (detail / ROUGH) ** 2) / (1 + (_shapelessness(ratio) / RAGGED) ** 4)
    white = 0.5 + 0.5 * (tints[:, -1].sum() ** 2 / 3) ** 4
    return float((one_sign * one_tint) ** 8 * smooth * white)


def _shapelessness(values: Floats) -> float:
    """The share of its energy that an elliptical Gaussian of the same moments leaves over."""
    energy, places = np.square(values).ravel() + 1e-12, np.indices(values.shape).reshape(2, -1)
    weights = energy / energy.sum()
    offsets = places - places.dot(weights)[:, None]
    spread = np.einsum("ik,jk,k", offsets, offsets, weights) + 0.1 * np.eye(2)
    bump = np.exp(-np.einsum("ik,ij,jk->k", offsets, np.linalg.inv(spread), offsets) / 4)
    return float(1 - bump.dot(values.ravel()) ** 2 / bump.dot(bump) / energy.sum())
