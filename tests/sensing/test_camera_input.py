"""From a camera's messages to the model's frames."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curiobot.core.geometry import Intrinsics
from curiobot.gaze.field_of_view import assumed_fov
from curiobot.nodes.conversions.messages import CAMERA_INFO
from curiobot.sensing.calibration import is_rectified, read_lens, to_lens
from curiobot.sensing.camera import Camera
from curiobot.sensing.images import UnusableCamera
from tests.bags.kit import camera_info, image

UNSET = None, None
RAY = np.tan(np.radians([9, 5]))  # right and down


def camera(fov=UNSET, info=None, **more):
    notes = []
    made = Camera(fov, note=notes.append, **more)
    made.calibrate(info)
    return made, notes


def info(size=(640, 480), focal=600, roi=(0, 0, 0, 0), **fields):
    message = camera_info(0, *size, focal)
    message.roi.x_offset, message.roi.y_offset, message.roi.width, message.roi.height = roi
    for name, value in fields.items():
        setattr(message, name, np.array(value, float) if isinstance(value, list) else value)
    return message


def dot(size, at):
    frame = np.zeros((size[1], size[0], 3), np.uint8)
    return cv2.circle(frame, np.round(at).astype(int).tolist(), 3, (255,) * 3, -1)


def bearing(reader, frame):
    """Degrees right and down at which a model would place the dot."""
    seen = reader.see(frame).frame[..., 0]
    rows, columns = np.nonzero(seen > 127)
    _, _, fx, fy, cx, cy = Intrinsics.from_fov(*seen.shape[::-1], *reader.fov)
    return np.degrees(np.arctan([(columns.mean() - cx) / fx, (rows.mean() - cy) / fy]))


ON_SENSOR = (319.5, 239.5) + 600 * RAY


@pytest.mark.parametrize(
    ("fields", "size", "at"),
    [
        ({}, (320, 240), ON_SENSOR / 2),
        ({"binning_x": 2, "binning_y": 2}, (320, 240), ON_SENSOR / 2),
        ({"binning_x": 1, "binning_y": 2}, (640, 240), ON_SENSOR / (1, 2)),
        ({"roi": (0, 0, 640, 480)}, (640, 480), ON_SENSOR),
        ({"roi": (0, 60, 640, 360)}, (640, 360), ON_SENSOR - (0, 60)),
        ({"roi": (330, 250, 300, 200)}, (300, 200), ON_SENSOR - (330, 250)),
        (
            {"roi": (200, 100, 400, 300), "binning_x": 2, "binning_y": 2},
            (200, 150),
            (ON_SENSOR - (200, 100)) / 2,
        ),
        ({"width": 0, "height": 0}, (640, 480), ON_SENSOR),
        ({"distortion_model": "", "d": [], "r": [0] * 9, "p": [0] * 12}, (640, 480), ON_SENSOR),
    ],
)
def test_binning_windows_and_drivers_forms_aim_rightly_and_survive_a_recording(fields, size, at):
    reader, _ = camera(info=info(**fields))
    assert bearing(reader, dot(size, at)) == pytest.approx((9, 5), abs=0.25)
    assert to_lens(CAMERA_INFO.decode(CAMERA_INFO.encode(reader.lens, 0))[1]) == reader.lens


@pytest.mark.parametrize(
    ("model", "d"),
    [
        ("plumb_bob", [-0.4, 0.1, 0.01, 0.0, 0.0]),
        ("plumb_bob", [0.3, 0.1, 0, 0, 0, 0.8, 0, 0]),
        ("rational_polynomial", [0.3, 0.1, 0, 0, 0, 0.8, 0, 0]),
        ("equidistant", [-0.2, 0.1, 0, 0, 0]),
    ],
)
def test_each_distortion_model(model, d):
    message, ray = info(focal=400, distortion_model=model, d=d), np.tan(np.radians([[[21, 15]]]))
    k, still = message.k.reshape(3, 3), np.zeros(3)
    if model == "equidistant":
        at = cv2.fisheye.distortPoints(ray, k, message.d[:4])
    else:
        at = cv2.projectPoints(np.append(ray, 1), still, still, k, message.d)[0]
    seen = bearing(camera(info=message)[0], dot((640, 480), at.ravel()))
    assert seen == pytest.approx((21, 15), abs=0.2)


def test_a_rectified_topic_is_described_by_p():
    message = info(d=[-0.4, 0, 0, 0, 0], p=[450, 0, 300, -50, 0, 450, 250, 0, 0, 0, 1, 0])
    reader, _ = camera(info=message, topic="/right/image_rect_color/compressed")
    assert bearing(reader, dot((640, 480), (300, 250) + 450 * RAY)) == pytest.approx(
        (9, 5), abs=0.2
    )
    assert is_rectified("/zed/rgb/color/rect/image") and not is_rectified("/direct/image_raw")


@pytest.mark.parametrize(
    ("message", "size", "why"),
    [
        (info(), (640, 360), "for 640 x 480 frames, but the camera gives 640 x 360"),
        (info(), (480, 640), "gives 480 x 640"),
        (info((320, 240), width=640, height=480), (640, 480), "far from the middle"),
        (info((320, 240), width=0, height=0), (640, 480), "far from the middle"),
        (info(k=[1, 0, 0, 0, 1, 0, 0, 0, 1]), (640, 480), "far from the middle"),
        (info(distortion_model="mirror", d=[0.1]), (640, 480), "'mirror'"),
        (info(d=[math.nan] * 5), (640, 480), "NaN"),
    ],
)
def test_a_calibration_that_cannot_fit_is_named_once_and_not_used(message, size, why):
    (reader, notes), frame = camera(), dot(size, (50, 50))
    for _ in range(3):
        reader.calibrate(message)
        assert reader.see(frame).frame is frame
    assert sum(why in note and "camera_info" in note for note in notes) == 1
    assert reader.fov == assumed_fov(UNSET, *size)


def test_a_file_has_binning_and_a_window_too(tmp_path):
    (file := tmp_path / "c.yaml").write_text(
        "image_width: 640\nimage_height: 480\ndistortion_coefficients: {data: []}\n"
        "camera_matrix: {data: [600, 0, 319.5, 0, 600, 239.5, 0, 0, 1]}\n"
        "binning_x: 2\nbinning_y: 2\nroi: {x_offset: 0, y_offset: 60, width: 640, height: 360}\n"
    )
    assert read_lens(str(file)) == to_lens(info(roi=(0, 60, 640, 360), binning_x=2, binning_y=2))


@pytest.mark.parametrize(
    ("set_to", "size", "fov"),
    [
        (UNSET, (640, 480), (47, 37)),
        (UNSET, (480, 640), (37, 47)),
        (UNSET, (1280, 720), (47, 27.49)),
        (UNSET, (720, 1280), (27.49, 47)),
        ((90, None), (640, 480), (90, 73.74)),
        ((None, 90), (100, 200), (53.13, 90)),
        ((47, 37), (1280, 720), (47, 37)),
    ],
)
def test_an_unset_field_of_view_follows_the_frames_shape(set_to, size, fov):
    (reader, _), frame = camera(set_to), dot(size, (50, 50))
    assert reader.see(frame).frame is frame and reader.fov == fov
    # Our own camera node publishes the lens that it assumes.
    gate, _ = camera(set_to)
    gate.lens = reader.assumed_lens(*size)
    assert gate.see(frame).frame is frame and gate.fov == pytest.approx(fov, abs=0.01)


@given(
    st.sampled_from([(160, 120), (160, 90), (90, 160)]),
    st.floats(80, 600),
    st.floats(-0.3, 0.3),
    st.floats(-0.1, 0.1),
    st.sampled_from([UNSET, (60, None), (70, 50)]),
)
def test_no_edge_is_made_up_and_the_fitted_view_gives_the_same_frames(size, focal, k1, off, fov):
    message = info(size, focal, d=[k1, 0.1, 0, 0, 0])
    message.k[2] += off * size[0]
    reader, notes = camera(fov, message)
    frame = np.random.default_rng(0).integers(256, size=(size[1], size[0], 3), dtype="u1")
    seen = reader.see(frame).frame
    corners = np.tan(np.radians(reader.fov) / 2) * [[-1, -1], [1, -1], [1, 1], [-1, 1]]
    rays, still = np.insert(corners, 2, 1, axis=1), np.zeros(3)
    pixels = cv2.projectPoints(rays, still, still, message.k.reshape(3, 3), message.d)[0]
    assert (pixels > -1.6).all() and (pixels < np.add(size, 0.6)).all()
    assert "blank" not in str(notes)
    np.testing.assert_array_equal(camera(reader.fov, message)[0].see(frame).frame, seen)


def test_a_narrower_calibration_that_comes_later_makes_a_gap_and_no_streak():
    (reader, notes), frame = camera(), dot((640, 480), (638, 240))
    assert not reader.see(frame).gap
    reader.calibrate(info(focal=1500))
    seen = reader.see(frame)
    assert seen.gap and not reader.see(frame).gap and "blank" in notes[0]
    assert seen.frame[240, 470:480].max() > 200 and not seen.frame[240, 520:].any()


@pytest.mark.parametrize(
    ("picture", "as_it_comes"),
    [
        ("upright", lambda frame: frame),
        ("upside_down", lambda frame: frame[::-1, ::-1]),
        ("mirrored", np.fliplr),
        ("flipped", np.flipud),
        ("clockwise", lambda frame: np.rot90(frame, -1)),
        ("anticlockwise", np.rot90),
    ],
)
def test_a_turned_camera_is_set_upright_with_its_own_calibration(picture, as_it_comes):
    axis = np.array([300, 190])
    frame, marked = (as_it_comes(dot((640, 360), at)) for at in (axis + 600 * RAY, axis))
    message = info(frame.shape[1::-1])
    message.k[[5, 2]] = np.argwhere(marked[..., 0]).mean(axis=0)
    reader, _ = camera(info=message, picture=picture)
    assert bearing(reader, frame) == pytest.approx((9, 5), abs=0.2)
    assert reader.fov[0] == 47 and 30 < reader.fov[1] < 33


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("encoding", ["mono16", "bayer_rggb16", "png"])
def test_low_bits_keep_one_scale_while_a_lamp_blinks(encoding, bits):
    reader, notes = camera()
    for level in (255, 20, 255, 3):
        seen = reader.see(image(0, np.full((6, 8), level << bits - 8, "<u2"), encoding))
        assert (seen.frame == level).all() and not seen.gap
    assert [f"low {bits} bits" in note for note in notes] == [True] * (bits < 16)


def test_a_brighter_pixel_than_the_bits_allow_makes_one_gap():
    reader, _ = camera()
    frames = [image(0, np.full((6, 8), level, "<u2"), "mono16") for level in (900, 4000, 900)]
    assert [reader.see(frame).gap for frame in frames] == [False, True, False]


def test_depth_is_refused_by_name_and_infrared_is_not():
    millimetres = image(0, np.full((6, 8), 800, "<u2"), "16UC1")
    metres = image(0, np.full((6, 8), 2.5, "<f4"), "32FC1")
    for topic, message in ("/camera/depth/image_raw", millimetres), ("/image", metres):
        with pytest.raises(UnusableCamera, match="depth image"):
            camera(topic=topic)[0].see(message)
    assert camera(topic="/depth_camera/ir/image_raw")[0].see(millimetres).frame.max() == 200


def test_the_explorer_is_told_at_once_of_a_camera_without_colour():
    grey, (reader, notes) = dot((64, 48), (20, 20)), camera(None, if_mono="refuse")
    for encoding in ("mono8", "jpeg"):
        with pytest.raises(UnusableCamera, match="no colour"):
            reader.see(image(0, grey[..., 0].copy(), encoding))
    for blank in (0, 120):
        reader.see(np.full_like(grey, blank))
    assert not notes
    reader.see(grey)
    reader.see(grey)
    assert len(notes) == 1 and "no colour" in notes[0]
    reader, notes = camera(None, if_mono="refuse")
    reader.see(grey * np.uint8([1, 0, 0]))
    reader.see(grey)
    assert not notes
