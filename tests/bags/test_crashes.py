import errno
import os
import re
import subprocess
import time

import pytest
from mcap.writer import Writer

from curiobot.core.checkpoint import read_checkpoint
from tests.bags.kills import kill_once
from tests.bags.kit import assert_verified, record, verify
from tests.harness import DEADLINE, command, summary


@pytest.mark.parametrize("seed", [0, 3])
def test_after_kill_9_the_checkpoint_loads_and_the_bag_has_all_but_a_second(seed, tmp_path):
    _, kept, lost = kill_once(seed, tmp_path)
    assert kept and lost < 1


@pytest.mark.parametrize("every", [1, 1000], ids=["in a checkpoint", "in the bag"])
def test_a_full_disk_is_named_and_spoils_nothing(every, tmp_path):
    (tmp_path / "disk").mkdir()
    unshare = ["unshare", "--mount", *["--map-root-user"] * bool(os.getuid())]
    mount = "mount -t tmpfs -o size=8m tmpfs disk"
    if subprocess.run([*unshare, "sh", "-c", mount], cwd=tmp_path).returncode:
        pytest.skip("needs a mount namespace, for a small disk")
    script = f'{mount}; "$@"; status=$?; cp -r disk/run run; exit $status'
    words = "--preset", "paper", "--scene", "room", "--record", "--set", "som.warmup_steps=10"
    words += "--set", f"checkpoint_every={every}"
    run = command("run", "gaze", *words, "--out", "disk/run")
    done = subprocess.run(
        [*unshare, "sh", "-c", script, "sh", *run],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=DEADLINE,
    )
    said = done.stdout + done.stderr
    assert done.returncode == 1 and "Traceback" not in said, said
    assert "disk/run" in said and "No space left on device" in said
    assert read_checkpoint(tmp_path / "run/checkpoint.npz").state["steps"] >= 10 * (every == 1)
    result = verify(tmp_path / "run", tmp_path / "replay")
    assert result["verified"] and result["steps"] >= 10
    ended = summary(tmp_path / "run")
    assert ended["checkpoint_step"] == ended["steps"] == result["steps"]
    assert all((tmp_path / "run" / name).exists() for name in ("report.html", "bag/metadata.yaml"))
    if every == 1:  # so that chunks are surely small enough to foretell from
        assert abs(int(re.search(r"saved, near step (\d+)", said)[1]) - ended["steps"]) < 8


def test_a_disk_that_fills_as_the_bag_is_closed_fails_the_run(tmp_path, monkeypatch):
    def full(writer):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Writer, "finish", full)
    with pytest.raises(AssertionError, match="No space left"):
        record("explore", {"steps": 20}, tmp_path / "run")
    assert summary(tmp_path / "run")["status"] == "failed"
    assert_verified(verify(tmp_path / "run", tmp_path / "replay"), tmp_path / "run")


def test_a_bag_that_is_slow_to_close_is_waited_for_and_closed_once(tmp_path, monkeypatch):
    closed, finish = [], Writer.finish

    def slowly(writer):
        time.sleep(1)
        closed.append(finish(writer))

    monkeypatch.setattr(Writer, "finish", slowly)
    monkeypatch.setattr("curiobot.nodes.supervisor.node.STOP_TIMEOUT", 0.1)
    record("explore", {"steps": 20}, tmp_path / "run")
    assert len(closed) == 1
    assert_verified(verify(tmp_path / "run", tmp_path / "replay"), tmp_path / "run")
