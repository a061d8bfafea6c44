"""Each stack's part of the live page."""

import math
from pathlib import Path
from typing import Any, NamedTuple

from curiobot.runs.plan import Plan
from curiobot.viewer.history import ExploreHistory, GazeHistory

FILES = Path(__file__).with_name("live")


class Panels(NamedTuple):
    markup: Path  # the script that draws in it lies beside it, as .js
    facts: dict[str, Any]  # what the script needs of the settings
    history: Any  # its `add` is given each new part of the log, and its `summary()` is sent


def gaze_panels(plan: Plan) -> Panels:
    from curiobot.gaze.retina import FOVEA_SHARE

    settings = plan.settings
    fov = [math.radians(settings.camera.fov_x), math.radians(settings.camera.fov_y)]
    facts = {"tests": settings.skills.enabled, "warm_up": settings.som.warmup_steps}
    facts |= {"fov": fov, "fovea": FOVEA_SHARE[::-1]}
    return Panels(FILES / "gaze.html", facts, GazeHistory(plan))


def explore_panels(plan: Plan) -> Panels:
    from curiobot.explore.motors import Motors

    turns = [math.degrees(turn.rate * turn.duration) for turn in Motors(plan.settings).turns]
    facts = {"colours": plan.settings.blobs.names, "turns": turns}
    return Panels(FILES / "explore.html", facts, ExploreHistory(facts["colours"]))
