"""Draws flat pictures, such as a wall or a screen, as a pinhole camera sees them."""

import math

import numpy as np

from curiobot.core.arrays import Floats, Rgb
from curiobot.core.compiling import njit
from curiobot.core.geometry import Intrinsics, Pose


class PicturePainter:
    """A picture that is centred on `centre`, faces the head, and spans `width` degrees.

    An `endless` one is a whole wall, on which the picture repeats in mirror image.
    """

    def __init__(
        self, centre: Pose, width: float, aspect: float, lens: Intrinsics, endless: bool = False
    ) -> None:
        self.endless = endless
        span = 2 * math.tan(math.radians(width) / 2)  # at a distance of 1
        # From a ray to the place on the picture that it meets, 0 to 1 across and down.
        place = np.array([[1 / span, 0, 0.5], [0, 1 / (span * aspect), 0.5], [0, 0, 1]])
        self.to_picture = place @ centre.optical_axes()
        self.to_pixel = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
        self.to_ray = np.linalg.inv(self.to_pixel)
        self.corners = np.linalg.solve(self.to_picture, [[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]])
        self._picture: Rgb | None = None

    def paint(self, frame: Rgb, gaze: Pose, picture: Rgb) -> None:
        if picture is not self._picture:
            self._picture, self._texels = picture, _pack(picture)
        axes = gaze.optical_axes()
        homography = (self.to_picture @ axes.T @ self.to_ray).astype(np.float32)
        _paint(frame, self._texels, homography, self.to_pixel @ axes @ self.corners, self.endless)


# A texel holds its three channels 21 bits apart, so one product weights them all: 8 bits of
# colour, and 6 for each of the two interpolations.
_LANE, _SIXTY_FOUR = np.uint64(21), np.uint64(64)
_HALF = np.uint64(sum(2048 << 21 * lane for lane in range(3)))


@njit(cache=True, nogil=True)
def _pack(picture: Rgb) -> np.ndarray:
    """Texels, with a spare row and column, of weight zero, for the interpolation to read."""
    rows, columns, _ = picture.shape
    texels = np.zeros((rows + 1, columns + 1), np.uint64)
    for y in range(rows):
        for x in range(columns):
            green, blue = np.uint64(picture[y, x, 1]), np.uint64(picture[y, x, 2])
            texels[y, x] = np.uint64(picture[y, x, 0]) | (green | blue << _LANE) << _LANE
    return texels


@njit(cache=True, nogil=True, inline="always")
def _position(place: np.float32, size: int) -> np.int32:
    """Where `place`, mirrored into 0 to 1, lies along a side: in 64ths of a texel."""
    half = place * np.float32(0.5)
    at = abs(half - np.rint(half)) * np.float32(128 * size) - np.float32(31.5)
    return np.int32(min(max(at, np.float32(0)), np.float32(64 * (size - 1))))


@njit(cache=True, nogil=True, error_model="numpy")
def _paint(frame: Rgb, texels: np.ndarray, h: np.ndarray, corners: Floats, endless: bool) -> None:
    top, bottom, left, right = 0, frame.shape[0], 0, frame.shape[1]
    if not endless and corners[2].min() > 1e-3:  # wholly in front, so it lies within its corners
        x, y = corners[0] / corners[2], corners[1] / corners[2]
        left, right = max(int(x.min()), 0), min(int(x.max()) + 2, right)
        top, bottom = max(int(y.min()), 0), min(int(y.max()) + 2, bottom)
    if right <= left:
        return
    height, width = texels.shape[0] - 1, texels.shape[1] - 1
    columns = np.arange(left, right).astype(np.float32)
    xs, ys = np.empty(len(columns), np.int32), np.empty(len(columns), np.int32)
    half, reach = np.float32(0.5), np.float32(np.inf if endless else 0.5)
    du, dv, dw, one = h[0, 0], h[1, 0], h[2, 0], np.uint64(1)
    for row in range(top, bottom):
        r = np.float32(row)
        u0, v0, w0 = h[0, 1] * r + h[0, 2], h[1, 1] * r + h[1, 2], h[2, 1] * r + h[2, 2]
        for i in range(len(columns)):
            depth = w0 + dw * columns[i]
            u, v = (u0 + du * columns[i]) / depth, (v0 + dv * columns[i]) / depth
            meets = (depth > np.float32(1e-6)) & (abs(u - half) <= reach) & (abs(v - half) <= reach)
            xs[i], ys[i] = _position(u, width) if meets else np.int32(-1), _position(v, height)
        pixels = frame[row, left:]
        for i in range(len(columns)):
            if xs[i] >= 0:
                x0, across = np.uint64(xs[i] >> 6), np.uint64(xs[i] & 63)
                y0, down = np.uint64(ys[i] >> 6), np.uint64(ys[i] & 63)
                x1, y1, back = x0 + one, y0 + one, _SIXTY_FOUR - across
                upper = texels[y0, x0] * back + texels[y0, x1] * across
                lower = texels[y1, x0] * back + texels[y1, x1] * across
                mixed = (upper * (_SIXTY_FOUR - down) + lower * down + _HALF) >> np.uint64(12)
                pixels[i, 0] = np.uint8(mixed)
                pixels[i, 1] = np.uint8(mixed >> _LANE)
                pixels[i, 2] = np.uint8(mixed >> _LANE >> _LANE)
