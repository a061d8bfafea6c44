"""The robust preset as a user meets it: through the API, in scenes from two simulators."""

import math
from collections import deque
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest

from curiobot.core.errors import InputError
from curiobot.core.geometry import Pose
from curiobot.experiments.gaze import episodes as cases
from curiobot.experiments.gaze.episodes import Episode, scene_of
from curiobot.gaze import GazeAgent
from curiobot.gaze.robust.repertoire import MAX_EFFECTS
from curiobot.gaze.signals import Reward
from curiobot.worlds.rooms import random_room
from tests.gaze.studio import Studio

LIVE = {
    **{"latency": 0.15, "speed": 200, "quantum": 0.3, "dropped": 0.1, "noise": 4, "jpeg": 50},
    **{"vignette": 0.3, "auto_exposure": True, "glow": 0.4},
}
FOREIGN = {
    "a plain wall and no noise": {"photo": None, "noise": 0},
    "a crop with no perspective": {"perspective": False, "latency": 0.1},
    "a live camera": LIVE,
    "a live camera at 30 Hz, and a delay": {**LIVE, "period": 1 / 30, "delay": 0.8},
    "a step of half a second": {"period": 0.5, "lasts": 4.0, "delay": 3.0},
    "slow servos": {"speed": 60, "latency": 0.3},
    "lit while looked at": {"trigger": "hold"},
    "a switch that toggles": {"trigger": "toggle"},
    "a light that stays on for 5 s": {"lasts": 5},
    "a change of hue alone": {"lamp_colours": ((200, 60, 60), (60, 130, 60))},
    "a button that lights up itself": {"lamp_distance": (0, 2)},
    "small things": {"radius": 1, "reach": 1.8, "lamp_radius": 1, "size": (213, 131)},
    "large things": {"radius": 4, "reach": 5, "lamp_radius": 4, "lamp_distance": (10, 16)},
    "a wider lens than it was told": {"fov": (54, 42)},
}


def taught(seed=1, **studio):
    agent = GazeAgent(seed=seed, settings={"camera.fov_x": 47, "camera.fov_y": 37})
    studio = Studio(seed, **{"photo": "brick", **studio})
    steps = round(150 / min(studio.period, 0.1))
    assert studio.run(agent, steps, until=lambda: agent.skills) is not None
    return agent, studio


@pytest.fixture(scope="module")
def expert():
    episode = Episode(scene_of(cases.ROOM, 4), 4)
    assert episode.find(500) < 500
    return episode


@pytest.mark.parametrize("case", FOREIGN)
def test_names_the_cause_in_another_simulators_scene(case):
    agent, studio = taught(**FOREIGN[case])
    (skill,) = agent.skills
    assert studio.explains(skill)
    assert skill.delay == pytest.approx(studio.delay, abs=max(0.3, studio.period))


@pytest.mark.parametrize(
    "case", [cases.ROOM, cases.SPHERES, cases.DARK, cases.LATE, cases.UNRELIABLE]
)
def test_names_the_cause_in_a_room(case):
    episode = Episode(scene_of(case, 7), 7)
    assert episode.find(1500) < 1500 and not episode.false
    assert (episode.agent.skills[0].change < 0) == (case == cases.DARK)


@pytest.mark.parametrize(
    "studio",
    [{**LIVE, "flicker": 1.7}, {"perspective": False, "flicker": 2.6, "photo": "astronaut"}],
)
def test_rhythms_and_flaws_of_the_lens_are_no_skills(studio):
    agent = GazeAgent(seed=1)
    assert Studio(1, trigger="none", **studio).run(agent, 1200, lambda: agent.skills) is None


def test_a_lamp_that_stays_on_is_waited_for():
    agent, studio = GazeAgent(seed=1), Studio(1, "brick", lasts=3)
    assert studio.run(agent, 350, until=lambda: agent.skills) and studio.explains(agent.skills[0])


def test_yoked_lights_are_no_skill(expert):
    twin = Episode(cases.yoked_to(deepcopy(expert).run(200)), 5).run(800)
    assert not twin.false and not twin.agent.skills


def test_a_caption_is_no_skill():
    assert not Episode(scene_of(cases.NO_CAUSE, 12), 12, None, cases.captioned).run(500).false


def test_keeps_three_skills_and_recalls_each():
    episode = Episode(scene_of(cases.THREE, 4), 4)
    assert episode.find(2500) < 2500
    waits = episode.recalls(np.random.default_rng(0))
    assert len(episode.kept()) == 3 and not episode.false
    assert np.isfinite(waits).sum() >= cases.RECALLS - 1


def test_practises_a_skill_then_tires_of_it_but_keeps_it(expert):
    episode = deepcopy(expert)
    eager = episode.rate(400)
    while episode.agent.skills[0].interest > 0.3:
        episode.run(100)
    assert eager >= 40 and episode.rate(800) < eager / 2
    assert episode.kept()


def test_drops_a_skill_that_stops_working():
    episode = Episode(random_room(4, "brick", ({"until": 30},)), 4)
    assert episode.find(300) < 300
    assert not episode.run(900 - episode.steps).agent.skills


def test_looks_at_moved_buttons_sooner_than_at_ones_that_look_different():
    steps = np.zeros(2)
    for seed in range(1, 6):
        episode = Episode(scene_of(cases.ROOM, seed), seed)
        episode.find(500)
        agent = episode.run(cases.PRACTICE // 2).agent
        for new in False, True:
            moved = cases.rearranged(seed, agent, new)
            while not moved.lights and moved.steps < 400:
                moved.step()
            steps[int(new)] += moved.free
    assert steps[0] < steps[1]


def test_with_learning_off_it_recalls_but_nothing_is_learned(expert):
    episode = deepcopy(expert)
    agent, learned = episode.agent, ("som/weights", "/actor", "/critic", "/counts")
    agent.learning = False
    skills, before = agent.skills, agent._pipeline.state()
    assert np.isfinite(episode.recalls(np.random.default_rng(1))).all()
    after = agent._pipeline.state()
    keys = [key for key in before if key.endswith(learned)]
    assert agent.skills == skills and len(keys) == 4
    assert all(np.array_equal(before[key], after[key]) for key in keys)


def test_a_hung_camera_costs_no_skill():
    agent, studio = taught()
    frame, studio.frame = studio.frame(), lambda: frame
    studio.run(agent, 1000)
    assert len(agent.skills) == 1


def test_gaps_do_not_stop_it_learning():
    agent, studio = GazeAgent(seed=1), Studio(1, photo="brick")
    for _ in range(20):
        studio.run(agent, 55)
        for _ in range(30):  # no frames for 3 s
            studio.advance()
    assert agent.skills and all(map(studio.explains, agent.skills))


@pytest.mark.parametrize("effect", [(1.0, 1.0), (math.nan, 0.0), "lamp", (0.1,)])
def test_a_bad_recall_is_refused(expert, effect):
    with pytest.raises(InputError):
        expert.agent.recall(effect)


@pytest.mark.parametrize("obeys", [True, False])
@pytest.mark.parametrize("picture", ["black", "white", "noise", "strobe", "one pixel"])
def test_decides_in_bounded_time_and_within_limits(picture, obeys):
    agent = GazeAgent(settings={"head.pan_limit": 20, "head.tilt_limit": 0})
    rng, pose, decided = np.random.default_rng(0), (0.0, 0.0), [0]
    for step in range(150):
        level = {"black": 0, "white": 255, "strobe": step % 2 * 255}.get(picture)
        shape = (1, 1, 3) if picture == "one pixel" else (48, 64, 3)
        frame = rng.integers(256, size=shape) if level is None else np.full(shape, level)
        if target := agent.step(np.uint8(frame), *pose).target:
            assert abs(target.pan) <= math.radians(20) and target.tilt == 0
            pose = target if obeys else pose
            decided.append(step)
    assert np.diff([*decided, 150]).max() <= 25


def test_a_loaded_agent_goes_on_exactly_as_the_saved_one(tmp_path):
    def actions(reload_every):
        agent, studio, targets = GazeAgent(seed=2), Studio(2, **LIVE), []
        for step in range(260):
            if step % reload_every == 0:
                agent.save(tmp_path / "agent.npz")
                agent = GazeAgent(seed=99).load(tmp_path / "agent.npz")
            studio.run(agent, 1)
            targets.append(tuple(studio.goal))
        return targets, agent.skills

    once, often = actions(1000), actions(7)
    assert once == often and once[1]


def test_a_skill_saved_in_format_2_is_used_and_its_lamp_is_measured():
    agent = GazeAgent().load(Path(__file__).parent / "stored" / "format-2-skill.npz")
    (stored,) = agent.skills
    (studio := Studio(1, "brick")).run(agent, 200)
    (skill,) = agent.skills
    assert skill.cause == stored.cause and studio.explains(skill) and skill.hits > stored.hits + 5
    assert math.degrees(skill.extent) == pytest.approx(studio.lamp_radius, abs=1)


@pytest.mark.parametrize("delays", [(2,), (1, 2), (1, 2, 3)])
def test_a_camera_whose_delay_varies_is_hardly_ever_read_in_a_turn(delays):
    agent, studio = GazeAgent(), Studio(2, "brick", trigger="none", speed=200)
    rng, shots, errors = np.random.default_rng(0), deque(maxlen=4), []
    for _ in range(400):
        shots.appendleft((studio.frame(), Pose(*np.radians(studio.head))))
        frame, taken = shots[min(rng.choice(delays), len(shots) - 1)]
        target, _, signals = agent.step(frame, *np.radians(studio.head))
        errors += [signals["view"].pose.angle_to(taken)] * bool(signals["seen"].any())
        studio.goal = studio.goal if target is None else np.degrees(target)
        studio.advance()
    assert len(errors) > 100 and np.mean(np.degrees(errors) > 1.2) < 0.03


def test_its_state_is_bounded():
    agent = GazeAgent(settings={"change.keyframes": 4})
    studio, rng = Studio(1, trigger="none"), np.random.default_rng(0)
    for _ in range(60):  # something new and lasting appears every half second
        x, y = rng.integers(230, 410, 2)
        studio.wall[y : y + 14, x : x + 14] = rng.integers(2) * 255
        studio.run(agent, 5)
    effects = agent._pipeline.parts["reward"].effects
    assert len(effects.known) <= MAX_EFFECTS + 1 < effects.count
    assert sum(value.nbytes for value in agent._pipeline.state().values()) < 700_000


class Always:
    def __init__(self, settings, rng):
        pass

    def step(self, motion, view):
        return (Reward(0.5),)


def test_a_users_reward_replaces_its_own_and_trials_go_on():
    agent, studio = (
        GazeAgent(seed=1, settings={"reward.part": f"{__name__}:Always"}),
        Studio(1, "brick"),
    )
    assert studio.run(agent, 800, until=lambda: agent.skills)
    assert agent.step(studio.frame(), *np.radians(studio.head)).reward == 0.5
