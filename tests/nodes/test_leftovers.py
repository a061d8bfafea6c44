"""Suspending a run, and what is left of one that is killed."""

import fcntl
import os
import signal
import subprocess
from pathlib import Path

from curiobot.core.system.leftovers import SHARED_MEMORY, reclaim
from curiobot.nodes.environment import CYCLONE_URI, LEASE, PROFILE
from tests.harness import alive, command, curiobot, wait_until
from tests.nodes.kit import on_fast_dds


def state(pid):
    return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]


def test_only_what_is_ours_and_dead_is_reclaimed(tmp_path):
    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).touch()

    kept = ["curiobot-mine/notes", "curiobot-live/curiobot-leftovers", "other_el", "other"]
    kept += ["fastrtps_b", "fastrtps_b_el", "fastrtps_port1", "fastrtps_port1_el"]
    make(*kept, "curiobot-dead/frames", "fastrtps_a", "fastrtps_a_el")
    listed = "fastrtps_a_el fastrtps_port1_el other_el ../fastrtps_b_el"
    (tmp_path / "curiobot-dead/curiobot-leftovers").write_text(listed)
    held = [os.open(tmp_path / name, os.O_RDONLY) for name in ("curiobot-live", kept[-1])]
    for descriptor in held:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    reclaim(tmp_path)
    left = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    assert left == set(kept)
    for descriptor in held:
        os.close(descriptor)


def test_ctrl_z_suspends_every_node_and_nothing_outlasts_kill_9(tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    # With a home that cannot be written, too.
    environment = os.environ | {"TMPDIR": str(temporary), "ROS_HOME": "/dev/null/ros"}
    for name in "ROS_LOG_DIR", PROFILE, CYCLONE_URI:
        environment.pop(name, None)
    log = tmp_path / "run" / "steps.csv"
    words = "--preset", "paper", "--steps", 10**7, "--processes", "--out", log.parent
    run = subprocess.Popen(
        command("run", "explore", *words), env=environment, preexec_fn=os.setpgrp
    )

    def goes_on():
        size = log.stat().st_size if log.exists() else 0
        wait_until(lambda: run.poll() is not None or (log.exists() and log.stat().st_size > size))
        assert run.poll() is None

    def ctrl_z():
        os.killpg(run.pid, signal.SIGTSTP)
        wait_until(lambda: {state(pid) for pid in [run.pid, *children]} == {"T"})

    try:
        goes_on()
        children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        maps = Path(f"/proc/{run.pid}/maps").read_text().split()
        segments = {name for name in maps if name.startswith(f"{SHARED_MEMORY}/fast")}
        segments = [Path(name) for name in segments if Path(f"{name}_el").exists()]
        inherited = Path(f"/proc/{children[0]}/environ").read_text()
        if on_fast_dds():
            [profile] = temporary.glob("*/fastdds.xml")
            assert f"<sec>{LEASE}</sec>" in profile.read_text() and str(profile) in inherited
        else:
            assert f"<LeaseDuration>{LEASE}s" in inherited
        ctrl_z()
        os.killpg(run.pid, signal.SIGCONT)
        goes_on()
        goes_on()
        ctrl_z()
    finally:
        run.kill()
        run.wait()
    wait_until(lambda: not any(map(alive, children)))
    assert list(temporary.iterdir())
    assert segments or not on_fast_dds()
    curiobot("--version", env=environment)
    assert not list(temporary.iterdir())
    assert not [path for path in segments if "port" not in path.name and path.exists()]
