"""Each part of the robust gaze preset, switched off in the case that it is there for."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from curiobot.experiments.claims import Case, Claim, Findings, Groups, Study
from curiobot.experiments.gaze import episodes as cases
from curiobot.experiments.gaze.episodes import Episode, scene_of
from curiobot.experiments.gaze.room_trials import Trial, robust_agent
from curiobot.gaze import GazeAgent
from curiobot.worlds.footage import TRAFFIC
from curiobot.worlds.gaze.scene import GazeScene
from curiobot.worlds.photographed_rooms import photographed_room, waving_game

Changes = Mapping[str, Any]
SEARCH, LONG_SEARCH = 500, 1200  # steps; a search that has failed by then counts as this long
PLAY = 2.0  # deg, in loose gears
MOVES, BUTTONS = 4, 12  # layouts for each seed, where one says little
PANORAMA = "lebombo"  # the one that is built in


def _episode(case: str, seed: int, changes: Changes, **more: Any) -> Episode:
    return Episode(scene_of(case, seed), seed, GazeAgent("robust", seed, changes), **more)


def _naming(episode: Episode) -> float:
    return min(episode.find(SEARCH), SEARCH)


def room(seed: int, changes: Changes) -> float:
    return _naming(_episode(cases.ROOM, seed, changes))


def late(seed: int, changes: Changes) -> float:
    return _naming(_episode(cases.LATE, seed, changes))


def wrong_lens(seed: int, changes: Changes) -> float:
    return room(seed, {**changes, "camera.fov_x": 62, "camera.fov_y": 50})


def hunting(seed: int, changes: Changes) -> float:
    scene = scene_of(cases.ROOM, seed)
    camera = scene.camera.model_copy(update={"exposure_drift": 0.3, "exposure_period": 4.0})
    agent = GazeAgent("robust", seed, changes)
    return _naming(Episode(scene.model_copy(update={"camera": camera}), seed, agent))


def caption(seed: int, changes: Changes) -> float:
    return _naming(_episode(cases.ROOM, seed, changes, camera=cases.captioned))


def flicker(seed: int, changes: Changes) -> float:
    """The share of its steps that go on trials."""
    return 1 - _episode(cases.FLICKER, seed, changes).run(SEARCH).free / SEARCH


def yoked(seed: int, changes: Changes) -> float:
    donor = _episode(cases.ROOM, seed, changes)
    donor.find(SEARCH)
    twin = Episode(cases.yoked_to(donor), seed, GazeAgent("robust", seed + 1, changes))
    return twin.run(LONG_SEARCH).false


def _named(scene: GazeScene, seed: int, changes: Changes) -> float:
    trial = Trial(scene, seed, partial(robust_agent, settings=changes))
    return min(trial.run(LONG_SEARCH, lambda: trial.named), LONG_SEARCH)


def _loose(seed: int) -> GazeScene:
    scene = photographed_room("calm", seed, PANORAMA)
    return scene.model_copy(update={"head": scene.head.model_copy(update={"backlash": PLAY})})


def play(seed: int, changes: Changes) -> float:
    return _named(_loose(seed), seed, changes)


def moving(seed: int, changes: Changes) -> float:
    scene = waving_game(seed, PANORAMA, TRAFFIC)
    clip = scene.lights[0].model_copy(update={"fade": 2.0, "radius": 8.0})
    return _named(scene.model_copy(update={"lights": (clip,)}), seed, changes)


def far(seed: int, changes: Changes) -> float:
    return _named(photographed_room("far effect", seed, PANORAMA), seed, changes)


def middle(seed: int, changes: Changes) -> float:
    """The margin is for the rare look that lies near its button's edge."""
    return max(_off_centre(BUTTONS * seed + one, changes) for one in range(BUTTONS))


def _off_centre(seed: int, changes: Changes) -> float:
    scene = photographed_room("calm", seed, PANORAMA)
    trial = Trial(scene, seed, partial(robust_agent, settings=changes))
    trial.run(SEARCH, lambda: bool(trial.skills))
    angles = (skill.cause.angle_to(scene.places[0].pose) for skill in trial.skills)
    return math.degrees(max(angles, default=0))


def moved(seed: int, changes: Changes) -> float:
    episode = _episode(cases.ROOM, seed, changes)
    episode.find(SEARCH)
    trained = episode.run(cases.PRACTICE).agent
    rooms = [cases.rearranged(seed, trained, False, layout + 1) for layout in range(MOVES)]
    for room in rooms:
        while not room.lights and room.steps < SEARCH:
            room.step()
    return fmean(room.free for room in rooms)


TESTS: Mapping[Callable[[int, Changes], float], str] = {
    room: "steps to name the cause in the room",
    late: "steps to name the cause of a delayed effect",
    wrong_lens: "steps to name it with a field of view that is set a third too wide",
    hunting: "steps to name it while the exposure swings by 30% every 4 s",
    caption: "steps to name it with a caption on the frames",
    flicker: "share of the steps that go on trials of a flickering screen",
    moved: "steps of free looking until it presses a button that has moved",
    yoked: f"false skills in {LONG_SEARCH} steps with yoked lights",
    play: f"steps to name it with {PLAY} degrees of backlash",
    moving: "steps to name the cause of a movement",
    far: "steps to name the cause of an effect 45 degrees away",
    middle: f"degrees from a skill's look to its button's middle, in the worst of {BUTTONS} runs",
}


class Ablation(NamedTuple):
    part: str
    changes: Changes
    test: Callable[[int, Changes], float]


ABLATIONS = (
    Ablation("Waiting for a steady frame", {"head.max_latency": 0, "head.steady": 360}, room),
    Ablation("Matching the exposure", {"change.match_exposure": False}, hunting),
    Ablation("Forgiving misalignment", {"change.search": 0}, play),
    Ablation("Measuring the field of view", {"change.measure_zoom": False}, wrong_lens),
    Ablation("Remembering each direction", {"change.keyframes": 0}, far),
    Ablation("Telling lamps from what moves", {"skills.stillness": False}, room),
    Ablation("The margin inside a button", {"skills.margin": 0}, middle),
    Ablation("Masking fixtures", {"change.mask_fixtures": False}, caption),
    Ablation("Base rates", {"skills.base_rates": False}, flicker),
    Ablation("The wager", {"skills.evidence": 0.01}, yoked),
    Ablation("Suspecting earlier looks", {"skills.max_delay": 0.3}, late),
    Ablation("Inhibition of return", {"ior.tau": 1}, room),
    Ablation("The actor's vote", {"selection.actor_gain": 0}, moved),
    Ablation("Movements", {"skills.movements": False}, moving),
)


def measure(variant: Ablation, seed: int) -> dict[str, Any]:
    part, changes, test = variant
    return {"without": part, "test": test.__name__, "seed": seed, "value": test(seed, changes)}


def _cost(ablation: Ablation, groups: Groups) -> Findings:
    part, changes, test = ablation
    whole, without = (groups[name, test.__name__] for name in ("", part))
    cost, spec = without.less(whole, "value"), ".0f" if TESTS[test].startswith("steps") else ".2f"
    switch = ", ".join(f"{key}={value}" for key, value in changes.items())
    yield Claim(
        f"{part}: it does worse without ({switch})",
        f"{TESTS[test]}: {whole.of('value').mean():{spec}} with it and "
        f"{without.of('value').mean():{spec}} without, a difference of {cost:{spec}}",
        cost.low > 0,
    )


def study(seeds: range) -> Study:
    pairs = [
        Case(ablation.part, seeds, (variant,))
        for ablation in ABLATIONS
        for variant in (Ablation("", {}, ablation.test), ablation)
    ]
    method = (
        "The rooms are those of the gaze-robust study, or else those of gaze-rooms in the built-in "
        f"panorama. Figures are means over seeds of runs that end after {SEARCH} steps at most "
        f"({LONG_SEARCH} in the panorama), and a search that fails counts as that long. The "
        f"button is moved {MOVES} times a seed. Intervals of the paired differences are over seeds."
    )
    findings = [partial(_cost, ablation) for ablation in ABLATIONS]
    return Study(measure, pairs, findings, method, ("without", "test"))
