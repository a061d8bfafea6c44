"""Comparisons of Gazebo's frames with the embedded ones, for the tests and the benchmark."""

import itertools
import math

import cv2
import numpy as np

from curiobot.core.camera import Pose
from curiobot.core.settings import validate
from curiobot.worlds.gaze_scene import GazeScene
from curiobot.worlds.gaze_view import ScenePainter
from curiobot.worlds.gazebo.lockstep import HeadCamera
from curiobot.worlds.gazebo.settings import GazeboSettings

SETTINGS = GazeboSettings(timeout=120, reuse_frames=False)  # patient, for a busy machine


def mask(image, colour):
    """The pixels that are at least half covered by `colour`, which stands on black."""
    colour = np.array(colour)
    return cv2.inRange(image, colour // 2, np.where(colour, 255, 0))


def blobs(image):
    """The centre and bounding box, in pixels, of each white sphere that is wholly in view."""
    _, _, boxes, centres = cv2.connectedComponentsWithStats(mask(image, (255, 255, 255)))
    left, top, width, height = boxes[1:, :4].T
    right, bottom = left + width, top + height
    whole = (left > 2) & (top > 2) & (right < image.shape[1] - 2) & (bottom < image.shape[0] - 2)
    return np.column_stack([centres[1:], left, top, right, bottom])[whole]


def position_errors(poses_a_side):
    """For each sphere seen over the head's whole range: the errors of its centre and its edges."""
    places = itertools.product(range(-66, 67, 12), range(-66, 67, 12))
    spheres = [{"name": f"s{i}", "position": at, "radius": 1.5} for i, at in enumerate(places)]
    scene = validate(GazeScene, {"objects": spheres})
    gazebo, embedded, errors = HeadCamera(scene, SETTINGS), ScenePainter(scene), []
    shares = np.linspace(-1, 1, poses_a_side)
    for pan, tilt in itertools.product(
        scene.head.pan_limit * shares, scene.head.tilt_limit * shares
    ):
        gaze = Pose(math.radians(pan), math.radians(tilt))
        theirs, ours = (blobs(painter.view(gaze, 0, ())) for painter in (gazebo, embedded))
        assert min(len(ours), len(theirs)) >= 4
        for one in ours:
            margin = min(*one[2:4], scene.camera.width - one[4], scene.camera.height - one[5])
            if margin > 5:  # so that it is whole in both
                apart = min(theirs - one, key=lambda apart: math.hypot(*apart[:2]))
                errors.append((math.hypot(*apart[:2]), abs(apart[2:]).max()))
    return np.array(errors)


def wrong_frames(steps, width=160, height=120):
    """How many frames fail to show their own step's pose and light, when both change every step."""
    light = {"name": "lamp", "position": [6, 0], "colour": "lime", "rate": 1, "radius": 3}
    ball = {"name": "ball", "position": [-6, 0], "colour": "red", "radius": 3}
    camera = {"width": width, "height": height}
    scene = validate(GazeScene, {"camera": camera, "objects": [ball], "lights": [light]})
    gazebo, embedded = HeadCamera(scene, SETTINGS), ScenePainter(scene)
    rng, wrong = np.random.default_rng(0), 0
    for step in range(steps):
        gaze, level = Pose(*rng.uniform(-0.2, 0.2, 2).tolist()), (step * 3 % 8 + 1) / 8
        frames = [painter.view(gaze, 0, (level,)) for painter in (gazebo, embedded)]
        theirs, ours = (np.argwhere(mask(frame, (255, 0, 0))).mean(axis=0) for frame in frames)
        dimming = abs(int(frames[0][..., 1].max()) - 255 * level)
        wrong += not (math.dist(theirs, ours) < 0.5 and dimming < 2)
    assert gazebo.server.rendered == steps
    return wrong
