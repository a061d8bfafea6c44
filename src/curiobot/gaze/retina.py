"""Periphery and fovea: the two views that the model takes of a frame of any size."""

import math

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


def glimpse(frame: Rgb, down: float, right: float) -> Map:
    """What the fovea would hold if it were at these shares of the frame's height and width."""
    window, shares = [], []
    for at, share, size in zip((down, right), FOVEA_SHARE, frame.shape, strict=False):
        length = math.ceil(share * size)
        start = min(max(round(at * size - length / 2), 0), size - length)
        window.append(slice(start, start + length))
        shares.append(share * size / length)
    return area_mean(np.ascontiguousarray(frame[tuple(window)]), shares[0], shares[1], *FOVEA[:2])


@njit(cache=True, nogil=True)
def lightness(rgb: Map) -> Map:
    """HSL lightness, under which the paper's six colours all have its L = 0.5."""
    grey = np.empty(rgb.shape[:2], np.float32)
    channels, pixels = rgb.ravel(), grey.ravel()
    for i in range(len(pixels)):
        red, green, blue = channels[3 * i], channels[3 * i + 1], channels[3 * i + 2]
        pixels[i] = (max(red, green, blue) + min(red, green, blue)) * np.float32(0.5)
    return grey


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
    edges = left - first + np.arange(columns + 1) * wide
    starts = 3 * edges.astype(np.uint32)  # unsigned indices need no check for wrap-around
    parts = (edges - np.floor(edges)).astype(np.float32)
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

        reds, greens, blues = band, band[1:], band[2:]
        for column in range(columns):
            x, end = np.uint64(starts[column]), np.uint64(starts[column + 1])
            less, more = parts[column], parts[column + 1]
            red = more * reds[end] - less * reds[x]
            green = more * greens[end] - less * greens[x]
            blue = more * blues[end] - less * blues[x]
            while x < end:
                red, green, blue = red + reds[x], green + greens[x], blue + blues[x]
                x += np.uint64(3)
            means[row, column, 0] = red * scale
            means[row, column, 1] = green * scale
            means[row, column, 2] = blue * scale
