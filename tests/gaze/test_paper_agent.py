"""GazeAgent and GazeEnv as a user calls them, with the `paper` preset."""

import math

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from curiobot.analysis.gaze import metrics
from curiobot.core.checkpoint import read_checkpoint
from curiobot.core.errors import InputError
from curiobot.gaze import GazeAgent
from curiobot.jobs import make_plan
from curiobot.runs.simulation import Simulation
from curiobot.worlds.gaze_env import GazeEnv

QUICK = {"som.warmup_steps": 100}


def drive(agent, env, observation, steps):
    targets = []
    for _ in range(steps):
        targets.append(agent.step(observation["image"], *observation["joints"]).target)
        observation = env.step(targets[-1])[0]
    return observation, targets


def trained(steps=300):
    agent, env = GazeAgent("paper", 0, QUICK), GazeEnv()
    return agent, env, *drive(agent, env, env.reset(seed=0)[0], steps)


def state(agent, folder):
    agent.save(folder / "agent.npz")
    return read_checkpoint(folder / "agent.npz").state


def test_it_learns_the_button():
    log = Simulation(make_plan("gaze", {"preset": "paper", "seed": 2000, "steps": 6500})).run()
    lights = log["causal_lights"]
    assert metrics.rate(lights[-1000:]) >= 4 * metrics.rate(lights[:3000]) > 0


@pytest.mark.filterwarnings("ignore:.*(symmetric and normalized|alternative render modes)")
def test_the_environment_passes_gymnasiums_checker():
    check_env(GazeEnv(render_mode="rgb_array"))


def test_agent_and_environment_repeat_a_run():
    log = Simulation(make_plan("gaze", {"preset": "paper", "steps": 300}, QUICK)).run()
    saccades = [target for target in trained()[3] if target]
    assert len(saccades) > 10
    np.testing.assert_array_equal(saccades, np.transpose(metrics.saccades(log)))


@pytest.mark.parametrize("saved_at", [50, 300])  # within the warm-up, and after it
def test_save_load_and_continue_equals_an_unbroken_run(saved_at, tmp_path):
    agent, env, observation, before = trained(saved_at)
    agent.save(tmp_path / "agent.npz")
    loaded = GazeAgent("paper", 99, QUICK).load(tmp_path / "agent.npz")
    assert before + drive(loaded, env, observation, 500 - saved_at)[1] == trained(500)[3]


def test_no_weight_changes_while_learning_is_off(tmp_path):
    agent, env, observation, _ = trained()
    before, agent.learning = state(agent, tmp_path), False
    assert any(drive(agent, env, observation, 300)[1])
    for key in "som/weights", "actor_critic/actor", "actor_critic/critic":
        key = f"actor_critic/{key}"
        assert before[key].any()
        np.testing.assert_array_equal(state(agent, tmp_path)[key], before[key])


def test_a_change_across_a_gap_is_no_reward():
    agent, dark, bright = GazeAgent("paper"), *(np.full((48, 64, 3), x, np.uint8) for x in (0, 255))
    agent.step(dark, 0, 0)
    assert agent.step(bright, 0, 0).reward == 1
    agent.interrupt()
    assert agent.step(dark, 0, 0).reward == 0


@pytest.mark.parametrize("height, width", [(120, 160), (480, 640), (1080, 1920), (333, 777)])
def test_it_turns_towards_a_spot_in_a_frame_of_any_size(height, width):
    frame = np.zeros((height, width, 3), np.uint8)
    agent = GazeAgent("paper", settings={"camera.fov_x": 47, "camera.fov_y": 37})
    frame[int(0.7 * height) : int(0.8 * height), int(0.21 * width) : int(0.29 * width)] = 255
    pan, tilt = next(filter(None, (agent.step(frame, 0.1, 0).target for _ in range(100))))
    assert math.degrees(pan - 0.1) == pytest.approx(47 / 4, abs=2.5)  # left
    assert math.degrees(tilt) == pytest.approx(37 / 4, abs=2.5)  # down


@pytest.mark.parametrize("preset", ["paper", "robust"])
@pytest.mark.parametrize(
    "shape, given, fov", [((90, 160), {}, (47, 27.49)), ((160, 90), {"fov_y": 60}, (35.98, 60))]
)
def test_an_unset_field_of_view_follows_the_first_frame(preset, shape, given, fov, tmp_path):
    def targets(camera, broken_at=None):
        agent, rng = GazeAgent(preset, settings={"camera": camera}), np.random.default_rng(0)
        agent.learning, frame = False, np.zeros((*shape, 3), np.uint8)
        frame[20:30, 20:30] = rng.integers(128, 256, 3)
        found = []
        for step in range(60):
            if step == broken_at:
                agent.save(tmp_path / "agent.npz")
                agent = GazeAgent(preset, 9, {"camera": camera}).load(tmp_path / "agent.npz")
                agent.learning = False
            found.append(agent.step(frame, 0, 0).target)
        assert any(found) and not agent.learning
        return found

    told = targets(dict(zip(("fov_x", "fov_y"), fov, strict=True)))
    assert targets(given) == targets(given, 0) == targets(given, 20) == told


FRAME = np.zeros((48, 64, 3), np.uint8)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ((FRAME.astype(float), 0, 0), "uint8"),
        ((FRAME[..., 0], 0, 0), "3"),
        ((FRAME[:0], 0, 0), "0"),
        ((None, 0, 0), "NumPy array"),
        ((FRAME, math.nan, 0), "pan"),
        ((FRAME, 0, "up"), "tilt"),
        ((FRAME, 0, 0, math.inf), "stamp"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(arguments, cause, tmp_path):
    agent = trained(20)[0]
    before = state(agent, tmp_path)
    with pytest.raises(InputError, match=cause):
        agent.step(*arguments)
    np.testing.assert_equal(state(agent, tmp_path), before)


def test_a_checkpoint_that_does_not_fit_changes_nothing(tmp_path):
    GazeAgent("paper", settings={"saliency.part": "contrast_and_change"}).save(
        tmp_path / "other.npz"
    )
    (tmp_path / "cut.npz").write_bytes((tmp_path / "other.npz").read_bytes()[:5000])
    np.savez(tmp_path / "pickled.npz", header=np.array([{"a": 1}], object))
    agent = trained(20)[0]
    before = state(agent, tmp_path)
    causes = {
        "other": "other settings",
        "cut": "not a whole",
        "pickled": "not a whole",
        "no": "read",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            agent.load(tmp_path / f"{name}.npz")
    np.testing.assert_equal(state(agent, tmp_path), before)


class Startle:
    """A user's own reward: the mean change of the whole view."""

    def __init__(self, settings, rng):
        pass

    def step(self, motion, view):
        from curiobot.gaze.signals import Reward

        return (Reward(float(motion.mean())),)


def test_a_users_own_reward_is_named_by_import_path():
    agent = GazeAgent("paper", settings={"reward.part": f"{__name__}:Startle"})
    agent.step(FRAME, 0, 0)
    assert agent.step(FRAME + 51, 0, 0).reward == pytest.approx(0.2)
