"""Changing pictures. Gazebo cannot swap a texture or resize a shape while it runs, but it can move
a model. So every picture is a cell of one mesh, with the cells further apart than the camera sees.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from curiobot.core.arrays import Floats, Rgb

ATLAS_SIDE = 4096  # px


def cell(index: int, far: float) -> Floats:
    """Where one of up to 1000 cells lies. A cube keeps it near, and so precise in float32."""
    return 4 * far * np.array([index % 10, index // 10 % 10, index // 100], float)


def rectangle(centre: Floats, right: Floats, down: Floats) -> Floats:
    """Corners anticlockwise from the top left; `right` and `down` reach from centre to edge."""
    return centre + np.array([-right - down, -right + down, right + down, right - down])


def texels(left: float, top: float, right: float, bottom: float) -> list[tuple[float, float]]:
    """The part of a texture that a rectangle shows."""
    return [(left, top), (left, bottom), (right, bottom), (right, top)]


def atlas(frames: Sequence[Rgb]) -> tuple[Rgb, list[list[tuple[float, float]]]]:
    """All frames in one texture, scaled down if they must be, and where each lies in it."""
    side = math.ceil(math.sqrt(len(frames)))
    scale = min(1.0, (ATLAS_SIDE // side - 2) / max(frames[0].shape[:2]))
    height, width = (max(1, int(length * scale)) for length in frames[0].shape[:2])
    sheet = np.zeros((side, height + 2, side, width + 2, 3), np.uint8)
    places = []
    for index, frame in enumerate(frames):
        row, column = divmod(index, side)
        small = cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA)
        sheet[row, :, column] = cv2.copyMakeBorder(small, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
        u, v = 1 / (width + 2), 1 / (height + 2)  # the border, which keeps neighbours from bleeding
        edges = column + u, row + v, column + 1 - u, row + 1 - v
        places.append(texels(*(edge / side for edge in edges)))
    return sheet.reshape(side * (height + 2), side * (width + 2), 3), places
