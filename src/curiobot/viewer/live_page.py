"""The live page of a run: what it is sent, and the commands that come back. It needs no ROS."""

import json
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from curiobot.core.errors import InputError
from curiobot.core.loopback import Reply, Request
from curiobot.explore.body import Motors
from curiobot.gaze.retina import FOVEA_SHARE
from curiobot.runs.files import STEPS
from curiobot.runs.plan import Plan
from curiobot.viewer.history import ExploreHistory, GazeHistory, LogTail
from curiobot.viewer.server import Latest, PageServer, whole_number

FILES = Path(__file__).with_name("live")
WATCHED_FOR = 2.0  # s after a page last asked


def _page(stack: str) -> str:
    def read(*names: str) -> str:
        return "".join((FILES / name).read_text(encoding="utf-8") for name in names)

    style, script = read("page.css"), read("page.js", f"{stack}.js")
    parts = {"style": style, "panels": read(f"{stack}.html"), "script": script}
    return read("page.html").format_map(parts)


def _facts(plan: Plan) -> dict[str, Any]:
    facts = plan.run.model_dump(include={"stack", "preset", "robot", "steps"})
    facts["live"] = plan.robot.live
    if plan.stack.name == "gaze":
        camera = plan.settings.camera
        fov = [math.radians(camera.fov_x), math.radians(camera.fov_y)]
        return facts | {"fov": fov, "fovea": FOVEA_SHARE[::-1]}
    turns = [math.degrees(turn.rate * turn.duration) for turn in Motors(plan.settings).turns]
    return facts | {"colours": plan.settings.blobs.names, "turns": turns}


def _switch(text: str) -> bool:
    if text not in ("true", "false"):
        raise InputError("send true or false")
    return text == "true"


def _speed(text: str) -> float:
    if not (text.isdecimal() and len(text) < 5):
        raise InputError("send a whole number of steps a second, or 0 for no limit")
    return float(text)


class LivePage:
    """`commands` gathers what its user asks for, as a name and a value."""

    def __init__(self, plan: Plan) -> None:
        self.commands: deque[tuple[str, Any]] = deque(maxlen=100)
        self._facts, self._asked = json.dumps(_facts(plan)), -math.inf
        gaze = plan.stack.name == "gaze"
        self._history = GazeHistory() if gaze else ExploreHistory(plan.settings.blobs.names)
        self._tail: LogTail | None = None
        self._logged, self._lock = 0, threading.Lock()
        self._latest = Latest[tuple[Mapping[str, Any], tuple[str, ...]]](({}, ()))

        readers: dict[str, Callable[[str], Any]] = {"pause": _switch, "learning": _switch}
        readers |= {"save": str} if plan.robot.live else {"save": str, "step": str, "speed": _speed}
        routes = {f"POST {name}": partial(self._obey, name, read) for name, read in readers.items()}
        page, port = _page(plan.stack.name), plan.run.viewer.port
        self._server = PageServer(page, {"GET state": self._state, **routes}, port)
        self.url = self._server.url

    @property
    def watched(self) -> bool:
        return time.monotonic() - self._asked < WATCHED_FOR

    def follow(self, folder: Path) -> None:
        self._tail = LogTail(folder / STEPS)

    def show(self, status: Mapping[str, Any], parts: tuple[str, ...]) -> None:
        """Each part is the JSON of one stage's signals."""
        if (status, parts) != self._latest.value:
            self._latest.put((status, parts))

    def close(self) -> None:
        status, parts = self._latest.value
        self.show({**status, "ended": True}, parts)
        self._server.close()

    def _obey(self, name: str, read: Callable[[str], Any], request: Request) -> Reply:
        self.commands.append((name, read(request.body.decode(errors="replace"))))
        return Reply()

    def _state(self, request: Request) -> Reply:
        self._asked = time.monotonic()
        number, (status, parts) = self._latest.after(whole_number(request, "after"))
        with self._lock:
            if self._tail and (log := self._tail.read()):
                self._history.add(log)
                self._logged = int(log["step"][-1]) + 1
            past = self._history.summary() | {"logged": self._logged}
            rest = json.dumps({"number": number, "status": status, "past": past})
        text = f'{{"facts": {self._facts}, "parts": [{", ".join(parts)}], {rest[1:]}'
        return Reply(text.encode(), "application/json")
