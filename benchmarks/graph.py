"""The ROS graph and the command line, on the wall clock. It needs both cores to itself."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import Header

from curiobot.jobs import make_job
from curiobot.nodes.bringup.hosting import composing_executor, host, ros_context
from curiobot.nodes.compat import FastestExecutor
from curiobot.nodes.graph import describe_graph
from tests.harness import command, curiobot, summary

SWEEP = "{stack: gaze, seeds: 32, first_seed: 5000, settings: {preset: paper}}"


def stock_executor(nodes, context):
    return SingleThreadedExecutor(context=context)


def composed(stack, values, executor=composing_executor):
    with tempfile.TemporaryDirectory() as out, ros_context() as context:
        graph = describe_graph(make_job(stack, values | {"seed": 5000}, out=Path(out)))
        outcome = host(graph, graph.nodes, context, make_executor=executor)[1]
        return 1e6 / outcome.summary["steps_per_second"]


def from_the_command_line(*words):
    with tempfile.TemporaryDirectory() as out:
        curiobot("run", *words, "--seed", 5000, "--out", out)
        return 1e6 / summary(Path(out))["steps_per_second"]


def bare_hop(hops=20_000):
    with ros_context() as context:
        node, executor = Node("hop", context=context), FastestExecutor(context=context)
        publisher, left = node.create_publisher(Header, "hop", 1), iter(range(hops))
        done = Future(executor=executor)

        def again(message):
            publisher.publish(message) if next(left, None) is not None else done.set_result(0)

        node.create_subscription(Header, "hop", again, 1)
        executor.add_node(node)
        start = time.perf_counter()
        again(Header())
        executor.spin_until_future_complete(done, timeout_sec=60)
        elapsed = time.perf_counter() - start
        executor.shutdown()
        return elapsed / hops * 1e6


def wall(words, repeats=1, **options):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(words, check=True, capture_output=True, **options)
        times.append(time.perf_counter() - start)
    return min(times) * 1e6


def first_step(*words):
    """From the command until a checkpoint after one step is on disk."""
    times = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as out:
            start = time.time()
            curiobot("run", *words, "--steps", 1, "--out", out)
            times.append(Path(out, "checkpoint.npz").stat().st_mtime - start)
    return min(times) * 1e6


def sweep(cores):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sweep.yaml").write_text(SWEEP)
        chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
        return wall(["taskset", "-c", chosen, *command("sweep", "sweep.yaml")], cwd=folder)


def rows():
    # The room has a camera's noise, so no two frames are alike. Drawing them is in the time.
    room, work = {"preset": "robust", "scene": "room"}, "Composed gaze graph, robust, noisy room"
    own = composed("gaze", room | {"steps": 3000})
    yield work, own, "a 30 Hz camera (target: 30x)", 1e6 / 30
    yield work, own, "the stock executor", composed("gaze", room | {"steps": 300}, stock_executor)
    yield work, own, "floor: one bare ROS hop", bare_hop()
    for stack, scene in ("gaze", "room"), ("explore", "pool"):
        words = stack, "--scene", scene, "--steps", 2000
        direct = from_the_command_line(*words, "--direct")
        for how, flags in ("Composed", []), ("Separate processes,", ["--processes"]):
            own = from_the_command_line(*words, *flags)
            yield f"{how} {stack} graph, robust", own, "--direct", direct
    python = wall([sys.executable, "-c", "pass"], 5)
    yield "curiobot --help", wall(command("--help"), 5), "floor: starting Python", python
    for words in ["gaze"], ["gaze", "--direct"], ["explore"], ["explore", "--direct"]:
        yield f"First step of run {' '.join(words)}", first_step(*words), "", None
    two, one, again = map(sweep, (2, 1, 2))  # round it, so that a drift of the machine cancels
    yield "Sweep of 32 runs on 2 cores", (two + again) / 2, "1 core", one
