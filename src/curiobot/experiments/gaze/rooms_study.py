"""The robust gaze preset in photographed rooms, beside a plain tour of their corners."""

import math
import os
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from curiobot.analysis.curves import waiting_chart
from curiobot.analysis.page import Section, Table, new_figure
from curiobot.analysis.statistics import median_of
from curiobot.core.errors import InputError
from curiobot.experiments.claims import Case, Claim, Findings, Groups, Study
from curiobot.experiments.gaze import room_trials as trials
from curiobot.experiments.gaze.corner_tour import CornerTour
from curiobot.experiments.gaze.robust_study import naming
from curiobot.experiments.gaze.room_trials import DISCS, LIMITS, NULL, PERIOD, SEARCHES, SIX
from curiobot.experiments.groups import Group
from curiobot.worlds.gaze.world import GazeWorld

PANORAMAS = (".hdr", ".jpg", ".jpeg", ".png")
VIDEOS = (".mp4", ".mkv", ".avi", ".mov", ".webm")
# The rooms and videos that the agent was tuned on, by a file's name up to any underscore.
TUNED_ON: tuple[str, ...] = (
    "lebombo",
    "dancing",
    "drachenfels",
    "thatch",
    "walk",
    "again",
    "thanks",
    "want",
)
TUNED_ON += ("book", "brother", "car-detection")
TOURED = ("calm", "people")  # the tour sees only a brief effect that is in view
ACTORS: dict[str, trials.MakeAgent] = {"robust": trials.robust_agent, "tour": CornerTour}
HOW_TO_GET_DATA = (
    "give --data a folder with equirectangular panoramas of rooms (HDR, JPEG or PNG; Poly Haven "
    "has free ones) and videos of people from a fixed camera"
)


class Material(NamedTuple):
    rooms: tuple[str, ...]
    footage: tuple[str, ...]

    def room(self, seed: int) -> str:
        return self.rooms[seed % len(self.rooms)]

    def cast(self, seed: int) -> tuple[str, ...]:
        """In an order that changes once every room has had a turn, so that all pairs meet."""
        turn = seed // len(self.rooms) % len(self.footage)
        return self.footage[turn:] + self.footage[:turn]


def material_in(folder: Path | str | None) -> Material:
    """The panoramas and videos in `folder`, or in its `rooms`, less those used for tuning."""
    if not (folder := folder or os.environ.get("CURIOBOT_TEST_DATA")):
        raise InputError(f"gaze-rooms needs rooms and footage: {HOW_TO_GET_DATA}")
    folder = Path(folder).expanduser().resolve()
    folder = folder / "rooms" if (folder / "rooms").is_dir() else folder
    try:
        files = sorted(file for file in folder.iterdir() if not file.name.startswith("."))
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from None
    fresh = [file for file in files if file.stem.lower().partition("_")[0] not in TUNED_ON]
    rooms, footage = (
        tuple(str(file) for file in fresh if file.suffix.lower() in kinds)
        for kinds in (PANORAMAS, VIDEOS)
    )
    if not (rooms and footage):
        lacking = "video" if rooms else "panorama"
        raise InputError(f"{folder} has no {lacking} that is new to the agent: {HOW_TO_GET_DATA}")
    return Material(rooms, footage)


def _run(actor: str, case: str, seed: int, material: Material) -> dict[str, Any]:
    room = material.room(seed)
    figures = trials.run_case(case, seed, room, material.cast(seed), ACTORS[actor])
    about = {"case": case, "seed": seed, "actor": actor}
    return about | {"room": "" if case == DISCS else Path(room).name} | figures


def _presses(groups: Groups) -> Findings:
    calm = groups["calm", "robust"]
    presses = median_of(np.where(np.isfinite(calm.of("named_at")), calm.of("presses"), math.inf))
    claim = "A calm room: after a median of 5 presses or fewer"
    yield Claim(claim, f"{presses:.1f}", presses.value <= 5)


def _spare(groups: Groups) -> Findings:
    spare = sum(groups[case, "robust"].of("spare").sum() for case in SEARCHES)
    yield Claim("Other skills held, untrue or repeated, as those runs ended", f"{spare:.0f}", None)


def _six_causes(groups: Groups) -> Findings:
    six = groups[SIX, "robust"]
    asked, came = six.of("recalls").sum(), six.of("recalled").sum()
    yield Claim(
        "Six causes: a recall brings its effect 90% of the time",
        f"{came:.0f} of {asked:.0f}",
        asked > 0 and came >= 0.9 * asked,
    )
    repairs = six.of("repaired_in")[np.isfinite(six.of("named_at"))]
    repaired, median = np.isfinite(repairs).sum(), median_of(repairs)
    yield Claim(
        f"Six causes: repaired in 24 of 30 within {trials.REPAIR_STEPS} steps of a rewiring",
        f"{repaired} of the {len(repairs)} that were exact before"
        + f", after a median of {median:.0f} steps" * math.isfinite(median.value),
        repaired >= 24 / 30 * len(six.runs),
    )


def _false_skills(groups: Groups) -> Findings:
    false = {case: groups[case, "robust"].of("false_skills").sum() for case in NULL}
    hours = sum(groups[case, "robust"].of("steps").sum() for case in NULL) * PERIOD / 3600
    each = ", ".join(f"{case}: {count:.0f}" for case, count in false.items())
    yield Claim(
        "No cause, yoked lights and flicker, with people: at most 1 false skill in 24 hours",
        f"{sum(false.values()):.0f} in {hours:.1f} simulated hours ({each})",
        sum(false.values()) <= round(hours / 24, 6),
    )


def _anticipation(groups: Groups) -> Findings:
    discs = groups[DISCS, "robust"]
    share, first = discs.mean("anticipated"), discs.median("first_anticipated")
    yield Claim(
        "Two discs: most effects from the fifth on are anticipated",
        f"{share:.0%} of effects {trials.EFFECTS[0]} to {trials.EFFECTS[-1]}"
        + f"; the first is, in the median, effect {first:.0f}" * math.isfinite(first.value),
        share.value > 0.5,
    )


def _tally(steps: np.ndarray) -> str:
    if not len(steps):
        return "not run"
    median = np.median(steps)
    return f"{np.isfinite(steps).sum()} of {len(steps)}" + f", {median:.0f}" * math.isfinite(median)


def _figures(first_frames: dict[str, np.ndarray], groups: Groups) -> Findings:
    cases = {case: groups.get(case, "robust") for case in (*SEARCHES, SIX)}
    waits = {case: group.of("named_at") for case, group in cases.items()}
    yield waiting_chart("named", "Steps until named", waits, (20, LIMITS[SIX]))

    def in_room(group: Group, room: str) -> str:
        seeds = [seed for seed, run in group.runs.items() if run.figures["room"] == room]
        return _tally(group.of("named_at", seeds))

    rivals = [[c, *(_tally(groups.get(c, who).of("named_at")) for who in ACTORS)] for c in cases]
    rooms = [[room, *(in_room(group, room) for group in cases.values())] for room in first_frames]
    pictures, grid = new_figure(1, 5, height=1.5)
    for panel in grid:
        panel.set_axis_off()
    for panel, frame in zip(grid, first_frames.values(), strict=False):
        panel.imshow(frame)
    tally = "In how many seeds it was named, and after a median of how many steps."
    tour = (
        "The tour stares at each corner that it sees, and names one if the same spot changes in "
        "three stares running. It sees only an effect that is brief, small and in view."
    )
    yield Section("Beside a plain tour", f"{tally} {tour}", table=Table(["Case", *ACTORS], rivals))
    yield Section("Room by room", tally, pictures, Table(["Room", *cases], rooms))


def _first_frames(material: Material, seeds: range) -> dict[str, np.ndarray]:
    """Of each room that is used. Making them also refuses a bad file before any run begins."""
    frames: dict[str, np.ndarray] = {}
    for seed in seeds:
        scene = trials.scene_of("people", seed, material.room(seed), material.cast(seed))
        world = GazeWorld(scene, PERIOD, np.random.default_rng(seed))
        frames.setdefault(Path(material.room(seed)).name, world.sense()["image"])
    return frames


CLAIMS = (
    naming(
        "A calm room: named in 29 of 30, in a median of 450 steps or fewer", "calm", 29 / 30, 450
    ),
    _presses,
    *(
        naming(f"{title}: named in {n} of 30 within {LIMITS[case]} steps", case, n / 30)
        for title, case, n in [
            ("With people coming and going", "people", 27),
            ("A toggle", "toggle", 27),
            ("The whole room's light", "room light", 27),
            ("An effect 45° away that lasts 4 s", "far effect", 24),
            ("A chain of two", "chain", 24),
        ]
    ),
    _spare,
    naming(
        f"Six causes, with a chain: the exact graph in 24 of 30 within {LIMITS[SIX]} steps",
        SIX,
        24 / 30,
    ),
    _six_causes,
    _false_skills,
    _anticipation,
)


def study(seeds: range, material: Material) -> Study:
    plan = [Case(case, seeds, ("robust", case), (material,)) for case in LIMITS]
    plan += [Case(f"tour: {case}", seeds, ("tour", case), (material,)) for case in TOURED]
    frames = _first_frames(material, seeds)
    films = ", ".join(Path(film).name for film in material.footage)
    method = (
        f"The rooms are {', '.join(frames)}. People are cut out of {films}. A camera of 62 degrees "
        "and 160 x 120 pixels stands in a room, with vignetting, automatic exposure 0.5 s behind, "
        "noise, JPEG, one or two frames of latency, settling and backlash. The seed chooses the "
        "heading, and a corner of the room within 42 by 20 degrees as the button, which is pressed "
        "from within 3.5 degrees. Its effect is three times the light on a patch of SD 3 degrees, "
        "13 degrees away, for 1.2 s, on a surface that is neither nearly black nor burnt out. A "
        "cause is named when a skill's look presses the button at least 9 times in 10, its effect "
        f"is on the light, and its needs are right. A recall may take {trials.RECALL_STEPS} steps "
        "for each link. The rewiring gives one lamp a ball that did nothing before. An effect is "
        "anticipated if the camera is on its empty place as it comes. Intervals are over seeds."
    )
    return Study(_run, plan, [*CLAIMS, partial(_figures, frames)], method, ("case", "actor"))
