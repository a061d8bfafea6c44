"""Running the `curiobot` command as a user does, and joining its graph from outside."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from curiobot.runs.log import read_log

DEADLINE = 180  # s; generous, since it only turns a hang into a failure
RESEND = 20  # s without a service's reply


def command(*words):
    return [sys.executable, "-m", "curiobot", *map(str, words)]


def curiobot(*words, status=0, **options):
    done = subprocess.run(
        command(*words), capture_output=True, text=True, timeout=DEADLINE, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def log(folder):
    return read_log(folder / "steps.csv")


def wait_until(condition, idle=lambda: time.sleep(0.05)):
    end = time.monotonic() + DEADLINE
    while not (result := condition()):
        assert time.monotonic() < end, "the condition never came true"
        idle()
    return result


class Started:
    """A command in the background, in a session of its own as if in its own terminal."""

    def __init__(self, words, output, **placing):
        self._output = output
        with output.open("w") as file:
            self.process = subprocess.Popen(
                # A shell's background job passes on that it ignores these.
                ["env", "--default-signal=INT,QUIT", *command(*words)],
                stdout=file,
                stderr=subprocess.STDOUT,
                **(placing or {"start_new_session": True}),
            )

    @property
    def output(self):
        return self._output.read_text()

    @property
    def ended(self):
        return self.process.poll() is not None

    def ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def finish(self, status=0):
        assert self.process.wait(DEADLINE) == status, self.output

    def children(self):
        """Their process IDs and command lines."""
        pid = self.process.pid
        pids = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return {int(pid): Path(f"/proc/{pid}/cmdline").read_text().split("\0") for pid in pids}


def alive(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    return False


@contextmanager
def started(*words, out, **placing):
    """`curiobot WORDS --out OUT` in the background."""
    run = Started([*words, "--out", out], out.with_name(f"{out.name}.txt"), **placing)
    try:
        yield run
    finally:
        run.process.kill()
        run.process.wait()


@contextmanager
def outsider(namespace):
    """A plain rclpy node in the namespace, with `spin()` and `call(kind, service, **request)`."""
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.node import Node

    from curiobot.nodes.bringup.hosting import ros_context

    with ros_context() as context:
        node = Node("outsider", namespace=namespace, context=context)
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        node.spin = lambda: executor.spin_once(0.02)

        client_of = cache(node.create_client)

        def call(kind, service, **request):
            """A server drops its reply to a client that it has not yet discovered in full."""
            client = client_of(kind, service)
            wait_until(client.service_is_ready, node.spin)
            for _ in range(DEADLINE // RESEND):
                reply, end = client.call_async(kind.Request(**request)), time.monotonic() + RESEND
                while not reply.done() and time.monotonic() < end:
                    node.spin()
                if reply.done() or service.endswith("/step"):  # which must not be taken twice
                    return reply.result()
            raise AssertionError(f"{service} never replied")

        node.call = call
        try:
            yield node
        finally:
            executor.shutdown()
            node.destroy_node()
