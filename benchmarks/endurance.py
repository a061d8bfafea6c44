"""Memory over long runs, and what paused nodes cost:  python -m benchmarks.endurance [idle]"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from std_srvs.srv import SetBool

from tests.harness import command, outsider, started, summary, wait_until


def resident(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory(folder, stack, steps, *flags):
    """Resident megabytes once a tenth of the log is written, and at most from then to its end."""
    words = command("run", stack, "--steps", steps, "--seed", 5000, "--out", folder, *flags)
    samples, log = [], folder / "steps.csv"
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            megabytes = resident(run.pid)
            samples.append((log.stat().st_size if log.exists() else 0, megabytes))
            time.sleep(0.5)
    assert summary(folder)["steps"] == steps
    end = log.stat().st_size
    running = [megabytes for size, megabytes in samples if 0.1 * end <= size < end]
    report = (folder / "report.html").stat()
    print(
        f"{stack} {' '.join(flags)} {steps} steps: {running[0]:.1f} MB, then at most "
        f"{max(running):.1f} MB ({max(running) / running[0] - 1:+.1%}); a report of "
        f"{report.st_size / 1e3:.0f} kB took {report.st_mtime - log.stat().st_mtime:.0f} s",
        flush=True,
    )


def idle(folder, stack, seconds=20):
    words = "run", stack, "--steps", 10**6, "--processes", "--namespace", "idle"
    with started(*words, out=folder) as run:
        wait_until((folder / "checkpoint.npz").exists)
        with outsider("/idle") as node:
            node.call(SetBool, "supervisor/pause", data=True)
        time.sleep(3)
        pids = [run.process.pid, *run.children()]
        before = [cpu_seconds(pid) for pid in pids]
        time.sleep(seconds)
        shares = [
            (cpu_seconds(pid) - then) / seconds for pid, then in zip(pids, before, strict=True)
        ]
        run.ctrl_c()
        run.finish(1)
    print(f"{stack}, paused: the busiest of {len(pids)} nodes takes {max(shares):.1%} of a core")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for stack in "gaze", "explore":
            idle(Path(scratch, f"{stack}-idle"), stack)
            if sys.argv[1:] != ["idle"]:
                memory(Path(scratch, f"{stack}-graph"), stack, 100_000)
                memory(Path(scratch, f"{stack}-direct"), stack, 1_000_000, "--direct")
