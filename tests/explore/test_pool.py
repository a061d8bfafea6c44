import math
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from curiobot.core.checkpoint import write_checkpoint
from curiobot.core.errors import InputError
from curiobot.core.settings import validate
from curiobot.core.state import stream
from curiobot.core.wiring import Pipeline
from curiobot.experiments.explore.trials import Life
from curiobot.explore import Explorer
from curiobot.explore.blobs import BlobFinder
from curiobot.explore.motors import Turn
from curiobot.explore.settings import PRESETS, BlobSettings, explore_settings
from curiobot.explore.wiring import wiring
from curiobot.worlds.activities import Activities
from curiobot.worlds.pool.scene import PoolScene, load_pool_scene
from curiobot.worlds.pool.world import PERIOD, PoolWorld
from curiobot.worlds.pool_env import NoisyTv, PoolEnv, PoolTask

FINDER = BlobFinder(BlobSettings(colours="red green blue yellow"))


def world_facing(degrees, scene="pool", period=PERIOD):
    scene = load_pool_scene(scene) if isinstance(scene, str) else validate(PoolScene, scene)
    world = PoolWorld(scene, period, stream(0, "world"))
    world.rules.heading = math.radians(degrees)
    return world


def blobs_of(world):
    return FINDER.find(world.sense()["image"])


@pytest.mark.filterwarnings("ignore:.*(symmetric and normalized|not having a spec)")
@pytest.mark.parametrize(
    "make", [PoolEnv, PoolTask, NoisyTv, Activities, lambda: Activities(bins=True)]
)
def test_the_worlds_pass_gymnasiums_checker(make):
    check_env(make())


def test_the_arena_is_the_papers():
    whole = (0, 0, 1, 1)
    assert blobs_of(world_facing(160)) == (None, whole, None, None)
    assert blobs_of(world_facing(-60)) == (whole, None, None, None)
    red, _, blue, _ = blobs_of(world_facing(-7))
    assert (blue.position, red.position) == (0, 1)


def test_a_cylinder_is_where_a_pinhole_puts_it():
    post = {"name": "post", "bearing": 10, "distance": 0.8, "height": 0.05, "colour": "blue"}
    world = world_facing(0, {"camera": {"width": 1000, "height": 800}, "objects": [post]})
    lens, half, depth = world.intrinsics, math.asin(0.1 / 0.8), 0.8 * math.cos(math.radians(10))
    left, right = (0.5 - lens.fx * math.tan(math.radians(10) + a) / 1000 for a in (half, -half))
    top, bottom = (
        0.5 + lens.fy * 0.05 / (depth + 0.1) / 800,
        0.5 + lens.fy * 0.1 / (depth - 0.1) / 800,
    )
    assert blobs_of(world)[2] == pytest.approx((left, top, right, bottom), abs=0.001)


def test_the_blue_robot_shuttles_in_seconds_whatever_the_period():
    blue = load_pool_scene("pool").objects[1]
    for seconds, leftward in [(0, 0), (7, 0.35), (14, 0.7), (21, 0.35), (42, -0.7), (56, 0)]:
        assert blue.place_at(seconds) == pytest.approx(blue.place(leftward))
    slow, fast = world_facing(0, period=2), world_facing(0, period=0.5)
    for world in (slow, fast, fast, fast, fast):
        world.act(Turn(0, 0.1))
    assert slow.rules.places() == fast.rules.places()


def test_the_filters_miss_about_one_frame_in_a_hundred():
    world, blank = world_facing(0), 0
    for _ in range(5000):
        world.act(Turn(0.3, 1))
        blank += not any(blobs_of(world))
    assert 30 <= blank <= 70


def test_the_tv_shows_a_new_picture_each_step_and_rendering_changes_nothing():
    world, pictures = world_facing(160, "pool-tv"), set()
    for _ in range(20):
        world.act(Turn(0, 1))
        twin = world_facing(0, "pool-tv")
        twin.restore(world.state())
        assert np.array_equal(world.sense()["image"], twin.sense()["image"])
        pictures.add(blobs_of(world)[3])
    assert len(pictures) == 20


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"radius": 0.6}, "covers the robot"),
        ({"travel": 0.9}, "past the wall"),
        ({"speed": 1}, "no travel"),
        ({"color": "red"}, "did you mean 'colour'"),
    ],
)
def test_an_impossible_scene_is_refused(change, why):
    thing = {"name": "box", "bearing": 0, "distance": 0.5, "colour": "red"} | change
    with pytest.raises(InputError, match=why):
        validate(PoolScene, {"objects": [thing]})


def drive(pipeline, world, steps):
    for _ in range(steps):
        signals = pipeline.step({"image": world.sense()["image"], "stamp": world.rules.time / 1e9})
        world.act(signals["turn"])
        yield signals


def stack(preset, seed):
    settings = explore_settings(preset)
    world = PoolWorld(load_pool_scene("pool"), PERIOD, np.random.default_rng(seed))
    return Pipeline(wiring(settings), settings, seed), world


@pytest.mark.parametrize("preset", PRESETS)
def test_the_stack_is_an_explorer_in_the_pool_task(preset, tmp_path):
    pipeline, world = stack(preset, 3)
    task = PoolTask(preset=preset)
    explorer = Explorer(task.observation_space, task.action_space, preset, 3)
    observation, last = task.reset(seed=3)[0], None
    for signals in drive(pipeline, world, 500):
        if last:
            explorer.learn(*last, observation)
        last = observation, explorer.act(observation)
        assert np.array_equal(signals["action"], task.motors.values(last[1]))
        observation = task.step(last[1])[0]

    write_checkpoint(tmp_path / "run.npz", {"stack": "explore", "preset": preset}, pipeline.state())
    loaded = Explorer(task.observation_space, task.action_space, preset).load(tmp_path / "run.npz")
    assert np.array_equal(loaded.predict(*last), explorer.predict(*last))


@pytest.mark.parametrize("preset", PRESETS)
def test_a_resumed_stack_goes_on_as_an_unbroken_one(preset):
    unbroken, resumed = stack(preset, 1), stack(preset, 2)
    list(drive(*unbroken, 200))
    for saved, fresh in zip(unbroken, resumed, strict=True):
        fresh.restore(saved.state())
    for one, two in zip(drive(*unbroken, 300), drive(*resumed, 300), strict=True):
        assert one["experience"] == two["experience"]


@pytest.mark.parametrize("preset", PRESETS)
def test_nothing_is_learnt_across_a_gap(preset):
    pipeline, world = stack(preset, 0)
    list(drive(pipeline, world, 30))
    categories = pipeline.parts["learner"].model.categories
    visits = [member.visits for member in categories.members]
    pipeline.parts["gate"].interrupt()
    assert next(drive(pipeline, world, 1))["experience"].category == -1
    assert visits == [member.visits for member in categories.members]


def test_the_documented_scene_and_part_run(tmp_path, monkeypatch):
    def block(page, language):
        text = (Path(__file__).parents[2] / "docs/reference" / page).read_text()
        return text.split(f"```{language}\n")[-1].split("```")[0]

    (tmp_path / "scene.yaml").write_text(block("pool-scenes.md", "yaml"))
    (tmp_path / "my_parts.py").write_text(block("explore.md", "python"))
    monkeypatch.syspath_prepend(tmp_path)
    settings = {"progress.part": "my_parts:Surprise"}
    life = Life(PoolTask(tmp_path / "scene.yaml"), "robust", settings, 0).until(100)
    errors = {member.progress.error for member in life.explorer.categories.members}
    assert len(errors) > 10
