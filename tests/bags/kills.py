"""kill -9 at random moments of recorded runs:  python -m tests.bags.kills [COUNT]"""

import random
import sys
import tempfile
import time
from pathlib import Path

from rclpy.qos import QoSProfile
from std_msgs.msg import Header

from curiobot.core.checkpoint import read_checkpoint
from curiobot.jobs import make_job
from tests.bags.kit import small_scene, verify, without_plots
from tests.harness import outsider, started, wait_until


def kill_once(seed, folder):
    """Gives the steps taken, those that replay, and the seconds that the rest spanned."""
    stack, out, taken = ("gaze", "explore")[seed % 2], folder / "run", []
    words = "--scene", small_scene(stack, folder, 160, 120), "--seed", seed, "--steps", 10**6
    words += "--record", "--namespace", f"killed_{seed}"
    # Every other pair saves so often that many kills land in a save.
    words += "--set", f"checkpoint_every={(5, 1000)[seed // 2 % 2]}"
    with outsider(f"killed_{seed}") as node, started("run", stack, *words, out=out) as run:

        def on_receipt(message, info):
            taken.append(
                (message.stamp.sec + message.stamp.nanosec / 1e9, info["source_timestamp"])
            )

        node.create_subscription(Header, "recorder/receipt", on_receipt, QoSProfile(depth=5000))
        wait_until(lambda: run.ended or any(out.glob("bag/*.mcap")), node.spin)
        wait_until(lambda: run.ended or (out / "bag/bag_0.mcap").stat().st_size, node.spin)
        moment = time.time() + random.Random(seed).uniform(0.05, 1.5)
        wait_until(lambda: run.ended or (taken and time.time() > moment), node.spin)
        assert not run.ended, run.output
        run.process.kill()
        run.process.wait()
        while (count := len(taken)) and (node.spin() or len(taken) > count):
            pass

    job = make_job(stack, {}, resume=out)  # which loads the checkpoint into every part
    job.earlier_log()
    result = verify(out, folder / "replay")
    assert result["verified"], result["reason"]
    assert result["steps"] >= read_checkpoint(out / "checkpoint.npz").state["steps"]
    period = job.plan.run.period
    lost = [sent for stamp, sent in taken if round(stamp / period) >= result["steps"]]
    return result["steps"] + len(lost), result["steps"], (lost[-1] - lost[0]) / 1e9 if lost else 0


if __name__ == "__main__":
    worst = 0
    for seed in range(count := int(sys.argv[1]) if sys.argv[1:] else 50):
        with tempfile.TemporaryDirectory() as folder, without_plots():
            taken, kept, lost = kill_once(seed, Path(folder))
        print(f"Kill {seed + 1}: {kept} of {taken} steps verified, {lost:.2f} s lost", flush=True)
        worst = max(worst, lost)
    print(f"After {count} kills every checkpoint loaded. A bag lost {worst:.2f} s at most.")
    sys.exit(worst >= 1)
