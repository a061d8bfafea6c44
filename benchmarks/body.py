"""The checks that a live run makes of its own body, in real time.

    tests/loopback python -m benchmarks.body [stamps] [alarms] [watchdog]

Together they take about half an hour.
"""

import argparse
import math
import os
import signal
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import yaml

from curiobot.gaze import GazeAgent
from curiobot.worlds.gaze.scene import load_gaze_scene
from curiobot.worlds.pool.scene import load_pool_scene
from tests.devices.rigs import small
from tests.harness import started, summary, wait_until
from tests.nodes.stand_in import Base, Head, running

FIRST_SEED = 1000
GIVE_UP = 1500  # steps
MINUTES = 7  # in each of three scenes


def stamps(folder):
    """Gaze through a camera whose stamps are early by a random time from each tenth of a second."""
    for seed in range(FIRST_SEED, FIRST_SEED + 10):
        name, out = ("spheres", "room")[seed % 2], folder / f"stamps-{seed}"
        scene, early = small(name), (seed % 10 + np.random.default_rng(seed).uniform()) / 10
        words = "run", "gaze", "--robot=external", "--namespace=early", f"--seed={seed}"
        words += f"--steps={GIVE_UP}", "--set=checkpoint_every=20"

        def skills(saved=out / "checkpoint.npz"):
            return GazeAgent().load(saved).skills if saved.exists() else ()

        with running(Head, "/early", scene=scene, seed=seed) as head:
            head.early = early
            with started(*words, out=out) as run:
                wait_until(lambda run=run: run.ended or skills(), lambda: time.sleep(2))
                if not run.ended:
                    run.ctrl_c()
                run.process.wait()
        button = scene.named(scene.lights[0].button).pose
        true = [skill.cause.angle_to(button) < math.radians(3.1) for skill in skills()]
        verdict = "named the button" if true and all(true) else "MISSED"
        print(f"{name}, {early:.2f} s early: {verdict} by step {summary(out)['steps']}", flush=True)


def _scenes():
    spheres = small("spheres", width=320, height=240).model_dump(mode="json")
    black = spheres | {"objects": [], "lights": []}
    pool = load_pool_scene("pool").model_dump(mode="json")
    blank = pool | {"objects": []}
    dark = blank | {"pool": pool["pool"] | {"wall": "black", "floor": "black"}}
    return [
        (load_gaze_scene("room").model_dump(mode="json"), load_pool_scene("pool-tv")),
        (black | {"background": "#c8c0b0"}, blank),
        (black, dark),
    ]


def alarms(folder):
    """Both stacks on sound emulated devices: a busy scene, a blank wall, and an empty black one."""
    for number, scenes in enumerate(_scenes()):
        with ExitStack() as runs:
            going = {}
            for stack, scene in zip(("gaze", "explore"), scenes, strict=True):
                values = scene if isinstance(scene, dict) else scene.model_dump(mode="json")
                (file := folder / f"{stack}-{number}.yaml").write_text(yaml.safe_dump(values))
                words = "run", stack, "--robot=emulator", "--scene", file, "--steps=100000"
                out = file.with_suffix("")
                going[out] = runs.enter_context(started(*words, f"--seed={FIRST_SEED}", out=out))
            time.sleep(60 * MINUTES)
            for out, run in going.items():
                run.ctrl_c()
                run.finish(1)
                pauses = [line for line in run.output.splitlines() if "Paused" in line]
                print(f"{out.name}: {summary(out)['steps']} steps, {len(pauses)} pauses")
                print(*pauses, sep="\n", flush=True)


def watchdog(folder):
    """From a signal to the run until an external base, in mid-turn, is told to stop."""
    long = "--set=base.duration=60", "--set=motors.turn_bins=2", "--set=step_timeout=150"
    words = "run", "explore", "--robot=external", "--namespace=runaway", *long
    job = {"preexec_fn": os.setpgrp}  # as a shell starts one; a session's leader ignores Ctrl-Z
    for way in [(), ("--processes",)]:
        for number in (signal.SIGKILL, signal.SIGQUIT, signal.SIGTSTP, signal.SIGINT):
            delays = []
            for trial in range(3):
                out = folder / f"stop-{len(way)}-{number}-{trial}"
                with (
                    running(Base, "/runaway") as base,
                    started(*words, *way, out=out, **job) as run,
                ):
                    wait_until(lambda base=base: len(base.commands) > 10 and base.rate)
                    began = time.monotonic()
                    os.killpg(run.process.pid, number)
                    wait_until(lambda base=base: base.rate == 0)
                    delays.append(min(t for t, rate in base.commands if not rate) - began)
            print(f"{number.name} {' '.join(way)}: at worst {max(delays):.2f} s", flush=True)


def main():
    parts = {part.__name__: part for part in (stamps, alarms, watchdog)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
