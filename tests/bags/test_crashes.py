import os
import subprocess

import pytest

from curiobot.core.checkpoint import read_checkpoint
from tests.bags.kills import kill_once
from tests.bags.kit import verify
from tests.harness import DEADLINE, command


@pytest.mark.parametrize("seed", [0, 3])
def test_after_kill_9_the_checkpoint_loads_and_the_bag_has_all_but_a_second(seed, tmp_path):
    _, kept, lost = kill_once(seed, tmp_path)
    assert kept and lost < 1


@pytest.mark.parametrize("every", [1, 1000], ids=["in a checkpoint", "in the bag"])
def test_a_full_disk_is_named_and_spoils_nothing(every, tmp_path):
    (tmp_path / "disk").mkdir()
    unshare = ["unshare", "--mount", *["--map-root-user"] * bool(os.getuid())]
    mount = "mount -t tmpfs -o size=6m tmpfs disk"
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
