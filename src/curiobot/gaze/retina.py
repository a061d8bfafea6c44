"""Periphery and fovea: the two views that the model takes of a frame of any size."""

import numpy as np
from numba import njit

from curiobot.core.arrays import Map, Rgb
from curiobot.gaze.signals import FOVEA, PERIPHERY

FOVEA_SHARE = (30 / 480, 30 / 640)  # of the frame's height and width


def periphery(frame: Rgb) -> Map:
    """The whole frame at 80 x 60, as RGB from 0 to 1."""
    return area_mean(frame, 1.0, 1.0, *PERIPHERY)


def fovea(frame: Rgb) -> Map:
    """The central 30 x 30 pixels of a 640 x 480 frame (the same angle in any other), at 10 x 10."""
    return area_mean(frame, *FOVEA_SHARE, *FOVEA[:2])


def lightness(rgb: Map) -> Map:
    """HSL lightness, under which the paper's six colours all have its L = 0.5."""
    red, green, blue = rgb[..., 0], rgb[..., 1], rgb[..., 2]
    brightest = np.maximum(np.maximum(red, green), blue)
    darkest = np.minimum(np.minimum(red, green), blue)
    return (brightest + darkest) * np.float32(0.5)


def area_mean(frame: Rgb, height_share: float, width_share: float, rows: int, columns: int) -> Map:
    """The exact mean colour, 0 to 1, in each cell of a grid over a central share of `frame`.

    A cell may span at most 257 rows of pixels, as their sum is kept in 16 bits.
    """
    means = np.empty((rows, columns, 3), np.float32)
    lines = frame.reshape(len(frame), -1)
    lines.flags.writeable = False  # one compiled version serves every caller
    _area_mean(lines, height_share, width_share, means)
    return means


@njit(cache=True, nogil=True)
def _area_mean(lines: Rgb, height_share: float, width_share: float, means: Map) -> None:
    rows, columns, _ = means.shape
    height, length = lines.shape
    width = length // 3
    top, left = height * (1 - height_share) / 2, width * (1 - width_share) / 2
    tall, wide = height * height_share / rows, width * width_share / columns
    scale = np.float32(1 / (255 * tall * wide))
    first, last = int(left), min(int(left + columns * wide) + 1, width)
    whole = np.empty(3 * (last - first), np.uint16)
    band = np.zeros(len(whole) + 3, np.float32)  # one spare pixel for the right edge

    # A cell from a to b sums the whole pixels int(a) to int(b) - 1, less the part of the first
    # that lies before a, plus the part of the next that lies before b.
    for row in range(rows):
        a, b = top + row * tall, top + (row + 1) * tall
        for i in range(len(whole)):
            whole[i] = 0
        for y in range(int(a), int(b)):
            line = lines[y, 3 * first :]
            for i in range(len(whole)):
                whole[i] += line[i]
        upper, lower = lines[int(a), 3 * first :], lines[min(int(b), height - 1), 3 * first :]
        less, more = np.float32(a - int(a)), np.float32(b - int(b))
        for i in range(len(whole)):
            band[i] = np.float32(whole[i]) - less * upper[i] + more * lower[i]

        for column in range(columns):
            a = left - first + column * wide
            b = a + wide
            less, more = np.float32(a - int(a)), np.float32(b - int(b))
            cell = band[3 * int(a) :]
            end = 3 * (int(b) - int(a))
            red = more * cell[end] - less * cell[0]
            green = more * cell[end + 1] - less * cell[1]
            blue = more * cell[end + 2] - less * cell[2]
            for x in range(int(b) - int(a)):
                red += cell[3 * x]
                green += cell[3 * x + 1]
                blue += cell[3 * x + 2]
            means[row, column, 0] = red * scale
            means[row, column, 1] = green * scale
            means[row, column, 2] = blue * scale
