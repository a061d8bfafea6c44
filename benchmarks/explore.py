"""The explore stack's speed, as ratios from one run:  python benchmarks/explore.py"""

import time

import cv2
import numpy as np
from gymnasium import spaces
from minigng import MiniGNG
from rich.console import Console
from rich.table import Table

from curiobot.explore import Explorer
from curiobot.explore.blobs import BlobFinder
from curiobot.explore.gas import Gas
from curiobot.explore.settings import ORIGINAL_IAC, PRESETS, BlobSettings, GasSettings
from curiobot.worlds.pool_env import PoolEnv, PoolTask
from curiobot.worlds.pool_scene import PoolCamera, load_pool_scene


def microseconds(work, count, repeats=5):
    """CPU time for one of the `count` items in `work`, at best."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times) / count * 1e6


def gas_row(size, units):
    rng = np.random.default_rng(0)
    gas = Gas(GasSettings(error_threshold=1e-12), rng.random((2, size)), units)
    peer = MiniGNG(max_units=units, sigma=1, shuffle=False)

    def ours(points):
        for x in points:
            gas.adapt(x)
            gas.prune()
            gas.grow()

    for grow in (ours, peer.partial_fit):
        grow(rng.random((units + 1000, size)))
    points = rng.random((max(100, 100_000 // units), size))
    own = microseconds(lambda: ours(points), len(points))
    other = microseconds(lambda: peer.partial_fit(points), len(points), 3)
    return (
        f"GNG step, {size}-D, {len(gas.errors)} units",
        own,
        f"minigng, {len(peer.units)} units",
        other,
    )


def step_times(explorer, outcome_of, observation, steps):
    """CPU microseconds in `act` and `learn`, for each step."""
    times = np.zeros(steps)
    for step in range(steps):
        start = time.thread_time()
        action = explorer.act(observation)
        paused = time.thread_time()
        following = outcome_of(observation, action)
        resumed = time.thread_time()
        explorer.learn(observation, action, following)
        times[step] = paused - start + time.thread_time() - resumed
        observation = following
    return times * 1e6


def history_row(label, preset, settings):
    task = PoolTask(preset=preset, settings=settings)
    for steps in (1000, 50_000):  # the first pass loads the compiled code
        explorer = Explorer(task.observation_space, task.action_space, preset, settings=settings)
        times = step_times(explorer, lambda _, a: task.step(a)[0], task.reset(seed=0)[0], steps)
    late, early = times[-5000:].mean(), times[:5000].mean()
    return f"{label} step in the pool, last 5000 of 50,000", late, "its first 5000", early


def wide_row(preset, senses=50, motors=20):
    mix = np.random.default_rng(0).normal(0, 0.2, (senses, senses + motors))
    explorer = Explorer(spaces.Box(-1, 1, (senses,)), spaces.Box(-1, 1, (motors,)), preset)
    times = step_times(explorer, lambda *x: np.sin(mix @ np.hstack(x)), np.zeros(senses), 3000)
    count = len(explorer.categories.members)
    return f"{preset} step, {senses + motors}-D, {count} categories", times[1000:].mean(), "", None


def blobs_row(width, height):
    scene = load_pool_scene("pool")
    env = PoolEnv(scene.model_copy(update={"camera": PoolCamera(width=width, height=height)}))
    env.reset(seed=0)
    env.world.rules.heading = -0.12  # all three colours are in view
    noise = np.random.default_rng(0).normal(0, 4, (height, width, 3))
    image = np.clip(env.world.sense()["image"] + noise, 0, 255).astype(np.uint8)
    finder = BlobFinder(BlobSettings())

    def opencv():
        hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV)
        for low, high in [(0, 14), (46, 74), (98, 126)]:
            cv2.connectedComponentsWithStats(cv2.inRange(hsv, (low, 102, 51), (high, 255, 255)))

    own, other = microseconds(lambda: finder.find(image), 1, 20), microseconds(opencv, 1, 20)
    return f"Blobs, noisy {width} x {height}", own, "OpenCV's HSV, ranges and components", other


def rows():
    cv2.setNumThreads(1)
    for size, units in [(7, 50), (70, 50), (7, 500), (7, 5000)]:
        yield gas_row(size, units)
    for preset in PRESETS:
        yield history_row(preset, preset, {})
        yield wide_row(preset)
    yield history_row("IAC", "paper", ORIGINAL_IAC)
    for width, height in [(320, 240), (640, 480), (1920, 1080)]:
        yield blobs_row(width, height)


if __name__ == "__main__":
    table = Table("Work", "µs", "Against", "µs", "Speed")
    for work, own, peer, other in rows():
        against = (peer, f"{other:.1f}", f"{other / own:.1f}x") if other else ()
        table.add_row(work, f"{own:.1f}", *against)
    Console().print(table)
