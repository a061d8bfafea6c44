"""The camera driver on streams and files, and its calibration files."""

import base64
import hashlib
import io
import re
import time
from contextlib import closing, suppress
from urllib.request import parse_http_list, parse_keqv_list

import cv2
import numpy as np
import pytest
import simplejpeg
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from curiobot.core.errors import InputError
from curiobot.core.geometry import Intrinsics
from curiobot.core.system.http_server import LoopbackServer, Reply
from curiobot.devices.addresses import WEBCAM_URL
from curiobot.devices.camera.driver import webcam
from curiobot.devices.camera.sources import ClockOffset, Stream, find_source
from curiobot.devices.driver import Fault
from curiobot.devices.settings import WebcamSettings
from curiobot.sensing.calibration import read_lens
from curiobot.sensing.jpeg import START, MjpegSplitter, decode_jpeg
from tests.devices import rigs
from tests.devices.rigs import recovers, until
from tests.devices.rtsp import rtsp_camera

PICTURES = np.random.default_rng(0).integers(256, size=(3, 24, 32, 3), dtype=np.uint8)
JPEGS = [simplejpeg.encode_jpeg(picture) for picture in PICTURES]
# The last has a thumbnail, with a start and an end of its own, in an Exif segment.
JPEGS[2] = b"%s\xff\xe1%s%s" % (START, (len(JPEGS[0]) + 2).to_bytes(2), JPEGS[0]) + JPEGS[2][2:]
FRAMINGS = {
    "rovio": lambda jpeg: b"--B\r\nContent-Type: image/jpeg\r\n\r\n" + jpeg,
    "rovio, idling": lambda jpeg: b"\r\n--B\r\nContent-Type: image/jpeg\r\n\r\n" + jpeg + b"\r\n",
    "with a length": lambda jpeg: b"--B\r\ncontent-length: %d\r\n\r\n%s\r\n" % (len(jpeg), jpeg),
    "with status parts": lambda jpeg: (
        b"--B\r\nContent-Type: text/plain\r\n\r\nok--B\r\nContent-Type: image/jpeg\r\n\r\n" + jpeg
    ),
    "with a wrong length": lambda jpeg: b"--B\r\nContent-Length: 99\r\n\r\n%s\r\n" % jpeg,
    "boundary last": lambda jpeg: b"Content-Type: image/jpeg\r\n\r\n%s\r\n--B\r\n" % jpeg,
    "another boundary, bare line feeds": lambda jpeg: b"C\nContent-Type: image/jpeg\n\n" + jpeg,
    "zeros after each frame": lambda jpeg: b"--B\r\n\r\n" + jpeg + bytes(100),
    "bare frames": lambda jpeg: jpeg,
}


@given(st.sampled_from(list(FRAMINGS)), st.integers(1, 5000))
def test_a_stream_gives_each_frame_as_soon_as_it_is_whole(framing, size):
    data, splitter = b"".join(map(FRAMINGS[framing], JPEGS)), MjpegSplitter()
    chunks = range(0, len(data), size)
    parts = [(at, part) for at in chunks for part in splitter.feed(data[at : at + size], at)]
    assert [part.jpeg for _, part in parts] == JPEGS
    for at, part in parts:
        start = data.index(part.jpeg)
        assert start - size < part.arrived <= start + 1 and at < start + len(part.jpeg)


def test_a_frame_that_breaks_off_costs_only_itself():
    head = b"--B\r\nX-Timestamp: %d.5\r\n\r\n"
    data = head % 1 + JPEGS[0][:-200] + head % 2 + JPEGS[1]
    broken, whole = MjpegSplitter().feed(data, 0)
    assert (broken.taken, whole.taken, whole.jpeg) == (1.5, 2.5, JPEGS[1])
    with pytest.raises(InputError):
        decode_jpeg(broken.jpeg)


def without_huffman_tables(jpeg):
    return re.sub(rb"(?s)\xff\xc4\x00(\x1f.{29}|\xb5.{179})", b"", jpeg)


# What cameras do to every frame. Each keeps the picture.
HABITS = {
    "none": lambda jpeg: jpeg,
    "zeros before the end": lambda jpeg: jpeg[:-2] + bytes(651) + jpeg[-2:],
    "zeros before a comment": lambda jpeg: jpeg[:-2] + bytes(608) + b"\xff\xfe\0\3!" + jpeg[-2:],
    "fill bytes before the end": lambda jpeg: jpeg[:-2] + b"\xff" * 651 + jpeg[-2:],
    "padding in the header": lambda jpeg: jpeg.replace(b"\xff\xda", bytes(608) + b"\xff\xda", 1),
    "padding before restarts": lambda jpeg: re.sub(b"(?=\xff[\xd0-\xd7])", bytes(12), jpeg),
    "padding after the end": lambda jpeg: jpeg + bytes(999),
    "no Huffman tables": without_huffman_tables,
    "another JFIF version": lambda jpeg: jpeg.replace(b"JFIF\0\1", b"JFIF\0\2", 1),
    "a blank spectral range": lambda jpeg: jpeg.replace(b"\x11\0\x3f\0", b"\x11\0\0\0", 1),
}


@pytest.mark.parametrize("restarts", [0, 4])
@pytest.mark.parametrize("habit", HABITS)
def test_a_cameras_habits_are_read_and_do_not_hide_a_lost_piece(habit, restarts):
    picture = np.random.default_rng(1).integers(256, size=(96, 128, 3), dtype=np.uint8)
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_RST_INTERVAL, restarts])[1].tobytes()
    assert np.array_equal(decode_jpeg(HABITS[habit](jpeg)), decode_jpeg(jpeg))
    for start in range(1000, len(jpeg) - 2000, 1500):
        with pytest.raises(InputError, match="not a whole JPEG"):
            decode_jpeg(HABITS[habit](jpeg[:start] + jpeg[start + 2000 :]))


def test_padding_of_any_content_is_told_from_damage_that_leaves_bytes_over():
    rng = np.random.default_rng(0)
    picture = cv2.resize(PICTURES[0], (160, 120), interpolation=cv2.INTER_CUBIC)
    jpeg = simplejpeg.encode_jpeg(picture, colorsubsampling="422")

    def readable(data):
        with suppress(InputError):
            return np.array_equal(decode_jpeg(data), decode_jpeg(jpeg)) or "wrongly"
        return False

    noises = [rng.integers(255, size=650, dtype=np.uint8).tobytes() for _ in range(100)]
    padded = [readable(jpeg[:-2] + noise + jpeg[-2:]) for noise in noises]
    assert padded.count(True) >= 90 and "wrongly" not in padded
    starts = rng.integers(1000, len(jpeg) - 1000, 100)
    repeated = [readable(jpeg[: start + 300] + jpeg[start:]) for start in starts]
    assert repeated.count(False) >= 95


def test_a_damaged_jpeg_is_refused_but_a_webcams_spare_bytes_are_not():
    jpeg = JPEGS[0]
    for damaged in b"text", jpeg[:-400] + jpeg[-200:], *(jpeg[:n] for n in range(len(jpeg) - 2)):
        with pytest.raises(InputError, match="not a whole JPEG"):
            decode_jpeg(damaged)
    spare = jpeg.replace(b"\xff\xda", b"\0\0\xff\xda", 1)
    assert np.array_equal(decode_jpeg(spare), decode_jpeg(jpeg))
    Image.new("L", (9000, 8)).save(huge := io.BytesIO(), "JPEG")
    with pytest.raises(InputError, match="8192"):
        decode_jpeg(huge.getvalue())


def test_a_cameras_own_clock_takes_the_networks_jitter_out():
    clock = ClockOffset()
    ours = [
        clock.ours(taken, 100 + taken + late) for taken, late in [(1, 0.01), (2, 0.9), (3, 0.3)]
    ]
    assert ours == pytest.approx([101.01, 102.01, 103.01])
    assert clock.ours(0, 104) == 104  # it restarted


def test_learning_pauses_for_a_frozen_corrupt_or_lost_stream():
    with rigs.head() as rig:
        settings = rigs.settings(rig.data_sheet, {"webcam": {"timeout": 0.2, "lock": True}}).webcam
        with webcam(settings) as camera:
            assert "could not be locked" in camera.warnings[0]
            frames = []
            camera.on_frame = frames.append
            recovers(camera, rig, "freeze", "frozen")
            recovers(camera, rig, "corrupt-frames", "damaged")
            recovers(camera, rig, "stall", "timed out")
            recovers(camera, rig, "no-camera", "503")
    assert len({frame.jpeg for frame in frames}) == len(frames)
    assert all(np.abs(frame.rgb / 255 - frames[0].rgb / 255).mean() < 0.02 for frame in frames)
    assert (np.diff([frame.time for frame in frames]) > 0).all()


def test_a_slow_reader_gets_the_newest_frame_with_the_time_it_was_taken():
    with rigs.head(fps=60) as rig:
        settings = rigs.settings(rig.data_sheet, {"webcam.timeout": 30}).webcam
        with closing(find_source(settings)()) as source:
            for _ in range(10):
                until(source.read)
            number = rig.camera.newest.number
            until(lambda: rig.camera.newest.number > number + 5)
            missed = rig.camera.newest
            until(lambda: rig.camera.newest.number > missed.number + 5)
            asked = time.monotonic()
            frame = until(source.read)
    assert source.skipped and missed.time < frame.time < asked + 0.02


@pytest.fixture
def site():
    requests = []

    def answer(request):
        requests.append(request)
        if request.path == "/moved":
            return Reply(status=302, headers={"Location": "/stream"})
        if request.path == "/page":
            return Reply(b"<html>", "text/html")
        kind = request.query.get("kind", 'multipart/x-mixed-replace; boundary="B"')
        return Reply(map(FRAMINGS["with a length"], JPEGS), kind)

    with closing(LoopbackServer(answer)) as server:
        yield server.origin, requests


def test_an_address_with_a_login_comes_from_the_environment(site, monkeypatch):
    origin, requests = site
    monkeypatch.setenv(WEBCAM_URL, origin.replace("//", "//me:p%40ss@") + "/stream?token=t0k")
    with webcam(WebcamSettings(source="env", timeout=30)) as camera:
        until(lambda: "ended" in camera.health.reason)
        assert camera.hardware == origin and "t0k" not in camera.health.reason
    assert requests[0].query == {"token": "t0k"}
    assert requests[0].headers["Authorization"] == f"Basic {base64.b64encode(b'me:p@ss').decode()}"


def digest_camera(algorithm, also):
    """It takes only the Digest login of RFC 7616, for me:pä@ss."""

    def hashed(*words):
        return hashlib.new(algorithm.replace("-", ""), ":".join(words).encode()).hexdigest()

    def answer(request):
        scheme, _, fields = request.headers.get("Authorization", "").partition(" ")
        if scheme == "Digest":
            given = parse_keqv_list(parse_http_list(fields))
            secret, asked = hashed("me", "Login to 1", "pä@ss"), hashed("GET", "/video?channel=1")
            if given["response"] == hashed(
                secret, "n0", given["nc"], given["cnonce"], "auth", asked
            ):
                frames = (HABITS["zeros before the end"](jpeg) for jpeg in JPEGS)
                return Reply(map(FRAMINGS["with a length"], frames), "multipart/x-mixed-replace")
        challenge = f'Digest realm="Login to 1", qop="auth", nonce="n0", algorithm={algorithm}'
        return Reply(status=401, headers={"WWW-Authenticate": also + challenge})

    return closing(LoopbackServer(answer))


@pytest.mark.parametrize(("algorithm", "also"), [("MD5", ""), ("SHA-256", 'Basic realm="x", ')])
def test_a_camera_that_takes_only_a_digest_login(algorithm, also, monkeypatch):
    with digest_camera(algorithm, also) as server:
        address = server.origin.replace("//", "//me:p%C3%A4%40ss@") + "/video?channel=1"
        monkeypatch.setenv(WEBCAM_URL, address)
        with webcam(WebcamSettings(source="env", timeout=30)) as camera:
            assert camera.newest.rgb.shape == (24, 32, 3)
        monkeypatch.setenv(WEBCAM_URL, address.replace("ss@", "@"))
        with (
            pytest.raises(Fault, match="refused the login"),
            webcam(WebcamSettings(source="env", timeout=30)),
        ):
            pass


@pytest.mark.parametrize("kind", ["", "application/octet-stream", "video/x-motion-jpeg"])
def test_a_stream_need_not_name_a_boundary(site, kind):
    source = f"{site[0]}/stream?kind={kind or '%20'}"
    with webcam(WebcamSettings(source=source, timeout=30)) as camera:
        assert camera.newest.jpeg in JPEGS


@pytest.mark.parametrize("password", ["my@hunter2/x", "1234#hunter2", "/hunter2"])
def test_no_piece_of_a_password_is_taken_for_the_host(password, monkeypatch):
    monkeypatch.setenv(WEBCAM_URL, f"http://admin:{password}@camera.invalid/stream")
    with pytest.raises(InputError, match="%2F") as caught:
        webcam(WebcamSettings(source="env"))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("path", "why"),
    [("/page", "not an MJPEG"), ("/?kind=image/jpeg", "not an MJPEG"), ("/moved", "status 302")],
)
def test_what_is_not_a_stream_is_named(site, path, why):
    with pytest.raises(Fault, match=why), webcam(WebcamSettings(source=site[0] + path, timeout=30)):
        pass


def test_an_rtsp_camera_is_read_and_taken_up_again_when_it_comes_back():
    picture = np.full((48, 64, 3), (200, 30, 90), np.uint8)
    with (
        rtsp_camera(picture) as (address, hang_up),
        webcam(WebcamSettings(source=address, timeout=30)) as camera,
    ):
        assert cv2.absdiff(camera.frame_after(time.monotonic()).rgb, picture).max() < 5
        hang_up.set()
        until(lambda: camera.health.faults and camera.health.state == "working")
        assert cv2.absdiff(camera.frame_after(time.monotonic()).rgb, picture).max() < 5


def test_ffmpeg_reads_the_emulators_stream_too():
    with rigs.head() as rig, closing(Stream(rig.data_sheet["webcam.source"], "it", 30)) as stream:
        red, green, blue = stream.read().rgb[60 + 19, 80].tolist()
    assert blue > 200 and red < 40 and green < 40


@pytest.mark.parametrize(
    ("key", "value", "why"),
    [
        ("webcam.source", "rtsp://admin:hunter2@camera.invalid/1", "CURIOBOT_WEBCAM_URL"),
        ("webcam.source", "http://camera.invalid/v.cgi?user=a&PWD=hunter2", "CURIOBOT_WEBCAM_URL"),
        ("webcam.source", "http://camera.invalid/v.cgi?user=a&pw=hunter2", "CURIOBOT_WEBCAM_URL"),
        ("webcam.source", "admin:hunter2@camera.invalid/stream", "CURIOBOT_WEBCAM_URL"),
        ("webcam.source", "ftp://camera.invalid/hunter2", "not an address"),
        ("webcam.source", "http://admin:hunter2/x", "not an address"),
        ("rovio.address", "admin:hunter2@rovio.invalid", "CURIOBOT_ROVIO_LOGIN"),
        ("rovio.address", "rovio.invalid/hunter2", "no path"),
        ("rovio.password", "hunter2", "unknown setting"),
    ],
)
def test_a_password_is_never_a_setting(key, value, why):
    with pytest.raises(InputError, match=why) as caught:
        rigs.settings({key: value})
    assert "hunter2" not in str(caught.value)


def test_a_video_file_plays_at_its_own_pace_and_loops_with_a_gap(tmp_path):
    file = str(tmp_path / "clip.avi")
    video = cv2.VideoWriter(file, cv2.VideoWriter_fourcc(*"MJPG"), 50, (32, 24))
    for _ in range(8):
        video.write(np.full((24, 32, 3), (255, 0, 0), np.uint8))
    video.release()
    frames, camera = [], webcam(WebcamSettings(source=file))
    camera.on_frame = frames.append
    with camera:
        until(lambda: camera.health.faults and len(frames) > 8)
    assert frames[0].rgb[0, 0].tolist() == pytest.approx([0, 0, 255], abs=4)
    assert np.diff([frame.time for frame in frames]).min() > 0.0199


def test_other_peoples_video_and_calibration(shared_data):
    with webcam(WebcamSettings(source=str(shared_data / "video/motorway.avi"))) as camera:
        assert camera.frame_after(0).rgb.shape == (240, 320, 3)
    lens = read_lens(f"file://{shared_data}/calibration/usb_cam_camera_info.yaml")
    assert lens.intrinsics == pytest.approx(
        (640, 480, 438.783367, 437.302876, 305.593336, 243.738352)
    )
    assert (lens.model, lens.distortion[0]) == ("plumb_bob", -0.361976)


CALIBRATION = """\
image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [5e2, 0, 319.5, 0, 500, 239.5, 0, 0, 1]}
distortion_coefficients: {rows: 1, cols: 5, data: [-1e-1, 0, 0, 0, 0]}
"""


def test_a_calibration_fits_any_resolution_of_its_shape(tmp_path):
    (file := tmp_path / "c.yaml").write_text("\ufeff" + CALIBRATION.replace("\n", "\r\n"))
    lens = read_lens(str(file)).fitted(320, 240)
    assert lens[:3] == (
        Intrinsics(320, 240, 250, 250, 159.5, 119.5),
        "plumb_bob",
        (-0.1, 0, 0, 0, 0),
    )
    with pytest.raises(InputError, match="1280 x 720"):
        lens.fitted(1280, 720)


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("5e2", "0", "uncalibrated"),
        ("5e2", "nan", "9 finite"),
        ("5e2, ", "", "9 finite"),
        ("5e2", "[wide]", "other than numbers"),
        ("image_width", "width", "no image_width"),
        ("640", "0", "must be 1 to"),
        ("-1e-1, 0, 0", "1", "3 coefficients"),
        (CALIBRATION, "", "not a ROS camera calibration"),
    ],
)
def test_a_bad_calibration_is_named(tmp_path, old, new, why):
    (file := tmp_path / "c.yaml").write_text(CALIBRATION.replace(old, new))
    with pytest.raises(InputError, match=f"c.yaml: .*{why}"):
        read_lens(str(file))
