"""Makes a remembered view look as it would now, if only the head and the camera had changed."""

import cv2
import numpy as np
from numba import njit

from curiobot.core.arrays import Floats, Map

BLOCKS = (3, 4)  # parts of the view that are each aligned by themselves
NO_SHIFTS = np.zeros((*BLOCKS, 2))


def realign(memory: Map, homography: Floats, seen: Map, search: int) -> tuple[Map, np.ndarray]:
    """`memory` moved onto `seen`, and for each pixel where in it that came from (-1 if nowhere).

    A camera that only rotates maps one view to another by a homography. What is left over, from
    backlash, distortion, parallax or a wrong field of view, is searched for within `search` pixels.
    """
    expected, origins = _warp(memory, homography, NO_SHIFTS, seen)
    if search:
        shifts = _best_shifts(_detail(expected) * (origins >= 0), _detail(seen), search)
        if shifts.any():
            return _warp(memory, homography, shifts, seen)
    return expected, origins


def _detail(image: Map) -> Map:
    """Fine structure, limited so that no one bright thing outweighs the rest."""
    grey = image[..., 0] + image[..., 1] + image[..., 2]
    return np.clip(grey - np.asarray(cv2.blur(grey, (5, 5)), np.float32), -0.2, 0.2)


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _best_shifts(was: Map, now: Map, reach: int) -> Floats:
    """For each block, the shift (right, down) of `was` that correlates best with `now`."""
    rows, columns = now.shape
    tall, wide, side = rows // BLOCKS[0], columns // BLOCKS[1], 2 * reach + 1
    padded = np.zeros((rows + 2 * reach, columns + 2 * reach), np.float32)
    padded[reach:-reach, reach:-reach] = was
    scores, sums = np.zeros((BLOCKS[0], BLOCKS[1], side * side)), np.empty(columns, np.float32)
    for shift in range(side * side):
        for i in range(BLOCKS[0]):
            sums[:] = 0
            for row in range(i * tall, (i + 1) * tall):
                a, b = padded[row + shift // side, shift % side :], now[row]
                for column in range(columns):
                    sums[column] += a[column] * b[column]
            for j in range(BLOCKS[1]):
                scores[i, j, shift] = sums[j * wide : (j + 1) * wide].sum()
    overall = _favourite(scores.sum(axis=0).sum(axis=0), side, side * side // 2)
    shifts = np.empty((BLOCKS[0], BLOCKS[1], 2))
    for i in range(BLOCKS[0]):
        for j in range(BLOCKS[1]):
            shift = _favourite(scores[i, j], side, overall)
            shifts[i, j, 0], shifts[i, j, 1] = shift % side - reach, shift // side - reach
    return shifts


@njit(cache=True, nogil=True)
def _favourite(scores: Floats, side: int, expected: int) -> int:
    """The best shift, which has to be clearly better the further it is from `expected`."""
    best, most = expected, scores[expected]
    for shift in range(len(scores)):
        off = abs(shift // side - expected // side) + abs(shift % side - expected % side)
        score = scores[shift] * (1 - 0.03 * off) - 0.01 * off
        if score > most:
            best, most = shift, score
    return best


@njit(cache=True, nogil=True, error_model="numpy")
def _warp(memory: Map, h: Floats, shifts: Floats, seen: Map) -> tuple[Map, np.ndarray]:
    """What was not in view before is filled in from `seen`, and so cannot differ from it."""
    rows, columns, _ = seen.shape
    expected, origins = seen.copy(), np.full((rows, columns), -1, np.int32)
    along = np.empty((BLOCKS[1], 2))
    for row in range(1, rows - 1):
        i, lower_share = _between(row, rows, BLOCKS[0])
        for j in range(BLOCKS[1]):
            for k in range(2):
                along[j, k] = shifts[i, j, k] + lower_share * (shifts[i + 1, j, k] - shifts[i, j, k])
        for column in range(1, columns - 1):
            j, share = _between(column, columns, BLOCKS[1])
            u = column + along[j, 0] + share * (along[j + 1, 0] - along[j, 0])
            v = row + along[j, 1] + share * (along[j + 1, 1] - along[j, 1])
            scale = 1 / (h[2, 0] * u + h[2, 1] * v + h[2, 2])
            x = (h[0, 0] * u + h[0, 1] * v + h[0, 2]) * scale
            y = (h[1, 0] * u + h[1, 1] * v + h[1, 2]) * scale
            if scale > 0 and 1 <= x < columns - 2 and 1 <= y < rows - 2:
                x0, y0, one = np.uint64(x), np.uint64(y), np.uint64(1)
                across, down = np.float32(x - x0), np.float32(y - y0)
                origins[row, column] = int(y + 0.5) * columns + int(x + 0.5)
                for c in range(3):
                    upper, lower = memory[y0, x0, c], memory[y0 + one, x0, c]
                    upper += across * (memory[y0, x0 + one, c] - upper)
                    lower += across * (memory[y0 + one, x0 + one, c] - lower)
                    expected[row, column, c] = upper + down * (lower - upper)
    return expected, origins


@njit(cache=True, nogil=True, inline="always")
def _between(pixel: int, size: int, blocks: int) -> tuple[int, float]:
    """The block whose centre comes before `pixel`, and how far on it is toward the next one's."""
    at = min(max((pixel + 0.5) * (blocks / size) - 0.5, 0.0), blocks - 1.000001)
    return int(at), at - int(at)


def match_exposure(memory: Map, seen: Map) -> None:
    """Scale `memory`, in place, to the exposure and white balance of `seen`."""
    _expose(memory, seen, _gains(memory, seen))


@njit(cache=True, nogil=True)
def _gains(memory: Map, seen: Map) -> Map:
    """Each channel's median ratio of now to then, which is exposure and white balance."""
    gains = np.ones(3, np.float32)
    before, after = memory.ravel(), seen.ravel()
    ratios = np.empty(len(before) // 39 + 1, np.float32)
    for channel in range(3):
        count = 0
        for i in range(channel, len(before), 39):  # every 13th pixel
            usable = min(before[i], after[i]) > 0.04 and max(before[i], after[i]) < 0.97
            if usable and before[i] != after[i]:  # a part that was only just seen says nothing
                ratios[count] = after[i] / before[i]
                count += 1
        if count > len(ratios) // 8:  # fewer could all belong to the one thing that changed
            gains[channel] = np.median(ratios[:count])
    return gains


@njit(cache=True, nogil=True)
def _expose(memory: Map, seen: Map, gains: Map) -> None:
    rows, length = len(memory), memory[0].size
    before, after = memory.reshape(rows, length), seen.reshape(rows, length)
    factors = np.empty(length, np.float32)
    for i in range(length):
        factors[i] = gains[i % 3]
    for row in range(rows):
        for i in range(length):
            was, now = before[row, i], after[row, i]
            scaled = min(was * factors[i], np.float32(1))
            # What was saturated may have been any brighter, and what was only just seen is right.
            free = was == now or (was > np.float32(0.97) and now > scaled)
            before[row, i] = now if free else scaled
