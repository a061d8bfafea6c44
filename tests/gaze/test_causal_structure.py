"""Toggles, chains, dwells and rewirings, through the API."""

import json
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest

from curiobot.core.settings import validate
from curiobot.experiments.gaze.room_trials import DISCS, Trial, run_case
from curiobot.gaze import GazeAgent
from curiobot.worlds.gaze.scene import GazeScene
from curiobot.worlds.photographed_rooms import photographed_room, waving_game

BALLS = {"a": [-10, 5], "b": [10, 5], "c": [0, -9]}


def painted(*lights, **more):
    camera = {"width": 80, "height": 60, "noise": 2, "latency": 0.1}
    head = {"pan_limit": 20, "tilt_limit": 15, "settling": 0.05}
    balls = [{"name": name, "position": at, "colour": "teal"} for name, at in BALLS.items()]
    scene = {"camera": camera, "head": head, "objects": balls, "lights": lights, **more}
    return Trial(validate(GazeScene, scene), seed=1)


def lamp(name, position, **more):
    return {"name": name, "position": position, "hold": 1, "fade": 0.001, **more}


def learned(trial, limit=2500):
    assert trial.run(limit, lambda: trial.exact) <= limit
    return trial.agent.skills


@pytest.mark.parametrize("case", ["calm", "toggle", "room light", "far effect"])
def test_names_the_cause_in_a_photographed_room(case):
    (skill,) = learned(Trial(photographed_room(case, 0, "lebombo"), 0))
    assert (skill.toggles, skill.extent == pytest.approx(np.pi)) == (
        case == "toggle",
        case == "room light",
    )
    assert skill.lasts == pytest.approx({"toggle": 0, "far effect": 4}.get(case, 1.2), abs=0.8)


@pytest.fixture(scope="module")
def chain():
    first = lamp("first", [-12, -6], button="a", hold=4)
    second = lamp("second", [12, -6], button="b", needs="first", hold=4)
    trial = painted(first, second, lamp("third", [0, 8], button="c", needs="second"))
    learned(trial, 4000)
    return trial


def test_a_chain_is_found_and_recalled_whole(chain):
    first, second, third = chain.agent.skills
    assert (first.needs, second.needs, third.needs) == ((), (first,), (second,))
    trial = deepcopy(chain)
    trial.agent.learning = False
    for _ in range(60):  # while the agent sees nothing, every lamp goes out
        trial.world.act(None)
    trial.agent.interrupt()
    assert not any(trial.world.lights.levels()) and trial.recall("third")


def test_a_chain_goes_on_from_a_file_as_it_would_have(chain, tmp_path):
    unbroken, resumed = deepcopy(chain), deepcopy(chain)
    for _ in range(8):
        resumed.agent.save(tmp_path / "agent.npz")
        resumed.agent = GazeAgent(settings=resumed.agent.settings.model_dump())
        resumed.agent.load(tmp_path / "agent.npz")
        for trial in unbroken, resumed:
            trial.run(23)
    assert resumed.presses == unbroken.presses and resumed.agent.skills == unbroken.agent.skills


def test_a_recall_leaves_a_toggle_on():
    trial = painted(lamp("lamp", [0, 8], button="a", toggle=True, hold=0, fade=1))
    (skill,) = learned(trial)
    for _ in range(4):
        trial.run(17)
        trial.agent.recall(skill.effect)
        trial.run(50)
        assert trial.world.lights.levels() == (1.0,)


def test_a_dwell_is_told_from_a_delay():
    (held,), (late,) = (
        learned(painted(lamp("lamp", [0, 8], button="a", **{key: 0.8})))
        for key in ("dwell", "delay")
    )
    assert held.dwell >= 0.6 and late.dwell == 0 and late.delay == pytest.approx(0.8, abs=0.2)


def test_two_buttons_of_one_lamp_are_two_skills_and_stay_so():
    trial = painted(lamp("lamp", [0, 8], button=["a", "b"]))
    trial.run(900)
    one, other = trial.agent.skills
    assert one.effect == other.effect
    assert sorted(np.degrees([one.cause.pan, other.cause.pan])) == pytest.approx([-10, 10], abs=2.5)


def test_a_rewiring_is_noticed_and_learned():
    moved = {"at": 1e9, "light": "lamp", "button": "b"}
    trial = painted(lamp("lamp", [0, 8], button="a"), rewirings=[moved])
    learned(trial)
    trial.rewire()
    (skill,) = learned(trial, 1500)
    assert np.degrees(skill.cause) == pytest.approx([-10, 5], abs=2.5)


def test_it_looks_at_an_expected_effect_before_it_comes():
    assert run_case(DISCS, 0, "")["anticipated"] > 0.8


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_skill_is_kept_and_recalled(version, tmp_path):
    stored = Path(__file__).parents[1] / f"runs/stored/v{version}-gaze-robust/checkpoint.npz"
    with np.load(stored) as old:
        state = dict(old)
    assert json.loads(str(state["header"]))["format_version"] == version
    row = np.zeros((1, 27))  # cause, effect, change and delays; number; hits; evidence and so on
    row[0, :7], row[0, 8], row[0, 20], row[0, 24:] = (
        [*np.radians([10, 5, 0, 8]), 0.9, 1, 2],
        1,
        9,
        (15, 1, 0.8),
    )
    np.savez(tmp_path / "old.npz", **state | {"reward/hypotheses/rows": row})
    trial = painted(lamp("lamp", [0, 8], button="a"))
    (skill,) = trial.agent.load(tmp_path / "old.npz").skills
    assert (skill.hits, skill.trials, skill.evidence) == (
        9,
        9,
        15,
    ) and skill.delay == pytest.approx(0.15)
    trial.agent.interrupt()
    trial.step()
    assert trial.recall("lamp")
    trial.run(300)
    (skill,) = trial.agent.skills
    assert skill.hits == skill.trials > 15


def test_names_what_a_filmed_person_answers_to_with_a_gesture(shared_data):
    trial = Trial(waving_game(2, "lebombo", str(shared_data / "rooms" / "walk.mkv")), 2)
    (skill,) = learned(trial, 1200)
    assert skill.change == 0 and 0.5 < skill.delay < 1.5


def test_a_head_that_obeys_a_second_late_still_names_the_cause():
    trial, orders = painted(lamp("lamp", [0, 4], button="a")), [None] * 10
    act = trial.world.act
    trial.world.act = lambda target: (orders.append(target), act(orders.pop(0)))
    assert len(learned(trial, 800)) == 1


def test_a_skill_is_set_aside_while_what_it_needs_is_lost():
    first = lamp("first", [-3, 2], button="a", hold=5)
    wiring = [{"at": at, "light": "first", "button": to} for at, to in ((70, []), (130, "a"))]
    trial = painted(first, lamp("second", [3, 2], button="b", needs="first"), rewirings=wiring)
    _, second = learned(trial, 700)
    trial.run(1300 - trial.steps)
    assert not trial.skills
    trial.run(2500, lambda: trial.skills)
    assert trial.exact and trial.skills[0].hits >= second.hits


def test_two_lamps_near_each_other_are_two_skills_though_their_buttons_are_near_too():
    balls = [
        {"name": name, "position": [x, 6], "colour": "teal"} for name, x in (("a", -3), ("b", 3))
    ]
    lamps = lamp("left", [-4.5, -4], button="a"), lamp("right", [4.5, -4], button="b")
    assert len(learned(painted(*lamps, objects=balls))) == 2
