"""A gaze scene laid flat on a monitor, and the page that shows it."""

import math
import time
from http import HTTPStatus
from importlib.resources import files

import numpy as np
import simplejpeg

from curiobot.core.arrays import Rgb
from curiobot.core.camera import Pose
from curiobot.core.errors import InputError
from curiobot.core.loopback import Reply, Request
from curiobot.viewer.server import Latest, PageServer, whole_number
from curiobot.worlds.gaze_scene import Camera, GazeScene, Sphere
from curiobot.worlds.gaze_view import ScenePainter
from curiobot.worlds.spheres import SpherePainter

WIDTH, HEIGHT = 1280, 720
WIDEST = 70  # deg from the middle
AHEAD = Pose(0.0, 0.0)
SILENCE = 5.0  # s without a request, after which the page is taken to be closed or hidden


def flat_camera(scene: GazeScene) -> Camera:
    """The view straight ahead that just holds everything in the scene."""
    things = [(thing, thing.radius) for thing in scene.objects + scene.lights]
    half = math.tan(math.radians(5))  # of the page's width, at a distance of 1
    for thing, radius in [*things, *((screen, screen.width / 2) for screen in scene.screens)]:
        x, y = (abs(angle) + radius + 1 for angle in thing.position)
        if max(x, y) > WIDEST:
            raise InputError(f"'{thing.name}' is too far out for a flat monitor")
        up = math.tan(math.radians(y)) / math.cos(math.radians(x))
        half = max(half, math.tan(math.radians(x)), up * WIDTH / HEIGHT)
    fov_x, fov_y = (2 * math.degrees(math.atan(half * side / WIDTH)) for side in (WIDTH, HEIGHT))
    return Camera.model_construct(width=WIDTH, height=HEIGHT, fov_x=fov_x, fov_y=fov_y)


class StimulusPage:
    """The pictures are drawn here, by the simulator's own painter. The browser only shows them."""

    def __init__(self, scene: GazeScene, port: int) -> None:
        self._painter = ScenePainter(scene.model_copy(update={"camera": flat_camera(scene)}))
        self.black, self.white = (np.full((HEIGHT, WIDTH, 3), v, np.uint8) for v in (0, 255))
        self._drawn: Rgb = self.black
        self._pictures = Latest(simplejpeg.encode_jpeg(self.black))
        self._shown, self._asked = 0, -math.inf
        self.window = ""  # its place and size in the browser's words
        page = files("curiobot.viewer").joinpath("stimulus.html").read_text("utf-8")
        self._server = PageServer(page, {"GET picture": self._serve}, port)
        self.url = self._server.url

    def close(self) -> None:
        self._server.close()

    @property
    def open(self) -> bool:
        return time.monotonic() - self._asked < SILENCE

    @property
    def up_to_date(self) -> bool:
        return self._shown == self._pictures.number

    def scene(self, now: int, levels: tuple[float, ...]) -> Rgb:
        return self._painter.view(AHEAD, now, levels)

    def marker(self, thing: Sphere) -> Rgb:
        """The thing alone, white on black."""
        picture = self.black.copy()
        white = thing.model_copy(update={"colour": (255, 255, 255)})
        SpherePainter((white,), self._painter.lens).paint(picture, AHEAD, (1.0,))
        return picture

    def show(self, picture: Rgb) -> None:
        if picture is not self._drawn:
            self._drawn = picture
            self._pictures.put(simplejpeg.encode_jpeg(picture, 92))

    def _serve(self, request: Request) -> Reply:
        self._shown = shown = whole_number(request, "shown")
        self.window, self._asked = request.query.get("window", ""), time.monotonic()
        number, jpeg = self._pictures.after(shown, timeout=0.5)
        if number == shown:
            return Reply(status=HTTPStatus.NO_CONTENT)
        return Reply(jpeg, "image/jpeg", headers={"Picture-Number": str(number)})
