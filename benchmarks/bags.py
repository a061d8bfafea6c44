"""Recording, replay and the viewer:  python -m benchmarks.bags [camera | viewer | memory]...

With no argument it measures the first two. `memory` takes some minutes.
"""

import os
import sys
import tempfile
import time
from contextlib import closing
from itertools import count, cycle
from pathlib import Path

import cv2
import numpy as np
from sensor_msgs.msg import CompressedImage, Image, JointState

from curiobot.core.geometry import Pose
from curiobot.jobs import make_plan
from curiobot.nodes.conversions.messages import codec, header
from curiobot.worlds.footage import load_footage
from tests.browser import browser
from tests.harness import log, outsider, started, summary, wait_until
from tests.nodes.kit import to_image
from tests.viewer.watching import until, watched

RATE, FRAMES = 30, 600  # Hz, and for 20 s
TURNS, TURN = 12, 2.0  # of the viewer's comparison, and seconds in each


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_megabytes(process):
    pages = Path(f"/proc/{process.pid}/statm").read_text().split()[1]
    return int(pages) * os.sysconf("SC_PAGESIZE") / 1e6


class Steps:
    """Counts a run's steps in its log."""

    def __init__(self, out):
        wait_until((out / "steps.csv").exists)
        self._file, self._count = (out / "steps.csv").open("rb"), -1
        self.close = self._file.close

    def __call__(self):
        self._count += self._file.read().count(b"\n")
        return self._count


def noisy_frames(transport):
    """A photograph under fresh sensor noise, which is the worst case for compression."""
    photo, rng = cv2.resize(load_footage("coffee").frames[0], (640, 480)), np.random.default_rng(0)
    for _ in range(16):
        frame = (photo + rng.normal(0, 4, photo.shape)).clip(0, 255).astype(np.uint8)
        if transport == "raw":
            yield to_image(frame, header(0, "camera"))
        else:
            jpeg = cv2.imencode(".jpg", frame[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
            yield CompressedImage(format="jpeg", data=jpeg.tobytes())


def film(transport, out, *more):
    """A camera in this process sends to a run in another. Gives the frames that it missed."""
    words = "--robot", "external", "--namespace", "bench", "--set", "period=0.01", *more
    words += ("--set=live.check_motion=false",)  # nothing here obeys a command
    words += "--set", f"live.image_transport={transport}", "--steps", FRAMES + RATE
    frames, period = cycle(list(noisy_frames(transport))), 10**9 // RATE
    kind, suffix = (Image, "") if transport == "raw" else (CompressedImage, "/compressed")
    with outsider("bench") as node, started("run", "gaze", *words, out=out) as run:
        camera = node.create_publisher(kind, f"camera/image_raw{suffix}", 1)
        head = node.create_publisher(JointState, "joint_states", 10)
        began = time.monotonic()
        for number in count(1):
            if run.ended:
                break
            time.sleep(max(began + number / RATE - time.monotonic(), 0))
            began = max(began, time.monotonic() - number / RATE)  # a camera sends no bursts
            frame = next(frames)
            frame.header = header(number * period, "camera")
            head.publish(codec("joints").encode(Pose(0.0, 0.0), number * period))
            camera.publish(frame)
        run.finish()
    stamps = log(out)["time"][RATE:]  # the first second loads the compiled kernels
    return round((stamps[-1] - stamps[0]) * RATE) + 1 - len(stamps)


def camera(root):
    print(f"Without recording, {film('raw', root / 'control')} of {FRAMES} raw frames are missed")
    for transport in ("raw", "compressed"):
        missed = film(transport, out := root / transport, "--record")
        size = sum(file.stat().st_size for file in (out / "bag").iterdir()) / (FRAMES + RATE)
        print(f"Recording {transport}: {missed} of {FRAMES} missed, {size / 1e3:.0f} kB a step")
        for words in ([], ["--verify"]):
            with started("replay", out, *words, out=root / f"{transport}{len(words)}") as run:
                run.finish()
            rate = summary(root / f"{transport}{len(words)}")["steps_per_second"]
            name = " ".join(["replay", *words])
            print(f"  {name}: {rate:.0f} steps/s, {rate / RATE:.1f} times the camera's rate")


def viewer(root):
    """One run, with its page open in Chromium and shut by turns."""
    for stack in ("gaze", "explore"):
        words = "run", stack, "--steps", 10**6, "--set", "checkpoint_every=1000000"
        rates, cores = {True: [], False: []}, {True: [], False: []}
        with (
            watched(*words, out=root / stack) as (run, url),
            browser() as tab,
            closing(Steps(root / stack)) as steps,
        ):
            tab.resize(1920, 1080)
            wait_until(lambda: steps() > 500)
            for shown in [True, False] * TURNS:
                tab.go(url if shown else "about:blank")
                until(tab, "run.status.step") if shown else time.sleep(1.5)
                time.sleep(1)  # for the page to finish loading, or the viewer to miss it
                first, cpu, start = steps(), cpu_seconds(run.process), time.monotonic()
                time.sleep(TURN)
                rates[shown].append((taken := steps() - first) / (time.monotonic() - start))
                cores[shown].append((cpu_seconds(run.process) - cpu) / max(taken, 1) * 1e3)
        shut, shown = (np.median(rates[key]) for key in (False, True))
        low, cost, high = np.percentile(1 - np.divide(rates[True], rates[False]), [25, 50, 75])
        print(
            f"{stack}: {shut:.0f} steps/s with the page shut and {shown:.0f} with it open, "
            f"{cost:.1%} less within a pair of turns (quartiles {low:.1%} and {high:.1%}); "
            f"CPU {np.median(cores[False]):.2f} and "
            f"{np.median(cores[True]):.2f} ms a step"
        )


def memory(root):
    for stack in "explore", "gaze":
        (root / stack).mkdir()
        _memory(root / stack, stack)


def _memory(root, stack):
    usual = make_plan(stack).run.steps
    runs = {
        "record": ("run", stack, "--record", "--steps", 10 * usual),
        "replay --verify": ("replay", root / "record", "--verify"),
    }
    for name, words in runs.items():
        out, peaks = root / name.split()[0], np.zeros(10)
        with started(*words, out=out) as run, closing(Steps(out)) as steps:
            while (done := steps()) < 9.95 * usual and not run.ended:  # short of the report
                tenth = max(done, 0) // usual
                peaks[tenth] = max(peaks[tenth], resident_megabytes(run.process))
                time.sleep(0.1)
            run.finish()
        print(
            f"{stack} {name}: peak MB in each {usual} steps: {' '.join(f'{x:.0f}' for x in peaks)}"
        )


if __name__ == "__main__":
    for case in sys.argv[1:] or ["camera", "viewer"]:
        with tempfile.TemporaryDirectory(prefix="curiobot-") as folder:
            {"camera": camera, "viewer": viewer, "memory": memory}[case](Path(folder))
