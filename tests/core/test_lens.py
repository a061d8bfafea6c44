import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curiobot.core.geometry import Intrinsics
from curiobot.sensing.lens import Lens

IDEAL = Intrinsics.from_fov(640, 480, 47, 37)


@given(st.floats(-0.3, 0.3), st.floats(-0.25, 0.25))
def test_a_point_lands_where_the_ideal_camera_would_see_it(x, y):
    real, distortion = Intrinsics(640, 480, 500, 510, 300, 250), (-0.3, 0.1, 0.002, -0.001, 0)
    k = np.array([[500.0, 0, 300], [0, 510, 250], [0, 0, 1]])
    seen = cv2.projectPoints(
        np.array([[x, y, 1]]), np.zeros(3), np.zeros(3), k, np.array(distortion)
    )
    frame = np.zeros((480, 640, 3), np.uint8)
    cv2.circle(frame, seen[0].ravel().round().astype(int).tolist(), 3, (255,) * 3, -1)
    rows, columns = np.nonzero(Lens(real, "plumb_bob", distortion).rectify(frame, 47, 37)[..., 0])
    expected = IDEAL.cx + IDEAL.fx * x, IDEAL.cy + IDEAL.fy * y
    assert (columns.mean(), rows.mean()) == pytest.approx(expected, abs=1.2)


def test_an_ideal_camera_at_another_resolution_is_left_alone():
    frame = np.zeros((240, 320, 3), np.uint8)
    assert Lens(IDEAL).rectify(frame, 47, 37) is frame
