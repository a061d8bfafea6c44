import colorsys

import cv2
import numpy as np
import pytest

from curiobot.core.errors import InputError
from curiobot.explore.blobs import Blob, BlobFinder
from curiobot.explore.senses import PaperSenses
from curiobot.explore.settings import BlobSettings, explore_settings

RED, GREEN, BLUE, GREY = (220, 20, 30), (30, 200, 40), (20, 50, 210), (90, 90, 90)


def find(image, **settings):
    return BlobFinder(BlobSettings(**settings)).find(np.ascontiguousarray(image, np.uint8))


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (3, 7), (60, 80), (135, 240)])
def test_boxes_by_hand_at_any_resolution(rows, columns):
    cells = np.full((8, 8, 3), GREEN)
    cells[2:6, 0:2] = RED
    cells[0, 7] = RED  # a smaller red blob
    red, green, blue = find(cells.repeat(rows, axis=0).repeat(columns, axis=1))
    assert (red, green, blue) == ((0, 0.25, 0.25, 0.75), (0, 0, 1, 1), None)
    senses = PaperSenses(explore_settings("paper"))
    assert senses.read((red, green, blue), 0).tolist() == [1, 1, 0, 0.125, 0]
    assert senses.read((red, green, blue), 1).tolist() == [1, 1, 0, 1, 0.5]
    assert senses.read((red, green, blue), 2).tolist() == [1, 1, 0, 0, 0]


def test_position_is_the_third_that_holds_the_centre():
    lefts = [0.0, 0.28, 0.29, 0.61, 0.62, 0.9]
    assert [Blob(x, 0, x + 0.1, 1).position for x in lefts] == [0, 0, 0.5, 0.5, 1, 1]


@pytest.mark.parametrize("seed", range(12))
def test_it_agrees_with_opencv_on_tangled_images(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, 150, 2)
    labels = rng.choice(4, (height, width), p=rng.dirichlet(np.ones(4)))
    for colour, blob in enumerate(find(np.array([RED, GREEN, BLUE, GREY])[labels], min_area=0)):
        stats = cv2.connectedComponentsWithStats(np.uint8(labels == colour), connectivity=8)[2][1:]
        largest = [
            tuple(np.float32([x / width, y / height, (x + w) / width, (y + h) / height]).tolist())
            for x, y, w, h, pixels in stats
            if pixels == stats[:, 4].max()
        ]
        assert blob in (largest or [None])


def test_the_filters_are_thresholds_on_hue_saturation_and_value():
    finder = BlobFinder(BlobSettings())
    for pixel in np.random.default_rng(0).integers(0, 256, (2000, 1, 1, 3), np.uint8):
        hue, saturation, value = colorsys.rgb_to_hsv(*pixel.ravel() / 255)
        apart = abs((360 * hue - np.array([0, 120, 225]) + 180) % 360 - 180)
        if abs(apart - 28.5).min() > 1e-6 and abs(saturation - 0.4) > 1e-6:
            expected = (apart < 28.5) & (saturation >= 0.4) & (value >= 0.2)
            assert [blob is not None for blob in finder.find(pixel)] == expected.tolist()


def test_thresholds_are_settings():
    image = np.full((100, 100, 3), GREY)
    image[:2, :2], image[50:, 50:] = BLUE, (200, 150, 150)
    assert find(image) == (None, None, None)
    assert find(image, min_area=0, min_saturation=0.2, colours="Blue, red") == (
        pytest.approx((0, 0, 0.02, 0.02)),
        (0.5, 0.5, 1, 1),
    )


@pytest.mark.parametrize(("colours", "why"), [("red gren", "'green'"), ("red red", "each once")])
def test_wrong_colours_are_refused(colours, why):
    with pytest.raises(InputError, match=why):
        explore_settings("paper", {"blobs.colours": colours})
