"""Each of a graph's nodes in a process of its own, for `curiobot run --processes`."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from curiobot.nodes.environment import environment
from curiobot.nodes.graph import Graph
from curiobot.runs.params_files import params_text

PATIENCE = 5.0  # s that children get to end by themselves, once their standard input has closed


@contextmanager
def _suspending(children: Collection[subprocess.Popen[bytes]]) -> Iterator[None]:
    """Ctrl-Z suspends them with this process, and whatever continues it continues them."""

    def suspend(*_: object) -> None:
        for child in children:
            child.send_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, before)
        signal.raise_signal(signal.SIGTSTP)  # which returns when we are continued
        signal.signal(signal.SIGTSTP, suspend)
        for child in children:
            child.send_signal(signal.SIGCONT)

    before = signal.signal(signal.SIGTSTP, suspend)
    try:
        yield
    finally:
        signal.signal(signal.SIGTSTP, before)


@contextmanager
def child_processes(graph: Graph, names: Sequence[str]) -> Iterator[Callable[[], str | None]]:
    """Gives a function that names a node that has died. None outlives the block or its parent."""
    children: dict[str, subprocess.Popen[bytes]] = {}

    def trouble() -> str | None:
        for name, child in children.items():
            if (code := child.poll()) is not None:
                how = f"was killed by signal {-code}" if code < 0 else f"ended with status {code}"
                return f"the {name} node {how}"
        return None

    with tempfile.TemporaryFile(buffering=0) as params:  # nameless, so not even kill -9 leaves it
        params.write(params_text(graph.parameters()).encode())
        ros_arguments = ["--ros-args", "-r", f"__ns:={graph.namespace}"]
        ros_arguments += ["--params-file", f"/dev/fd/{params.fileno()}"]
        try:
            for name in names:
                children[name] = subprocess.Popen(
                    [
                        sys.executable,
                        "-m",
                        "curiobot.nodes.bringup.main",
                        name,
                        "--child",
                        *ros_arguments,
                    ],
                    stdin=subprocess.PIPE,  # closes when this process ends, however it ends
                    pass_fds=[params.fileno()],
                    env=os.environ | environment(),
                    # Ctrl-C is the supervisor's to handle. In our session still, a child can be
                    # suspended, and is woken by the kernel if we are killed meanwhile.
                    preexec_fn=os.setpgrp,
                )
            with _suspending(children.values()) if children else nullcontext():
                yield trouble
        finally:
            deadline = time.monotonic() + PATIENCE
            for child in children.values():
                assert child.stdin is not None
                child.stdin.close()
            for child in children.values():
                with suppress(subprocess.TimeoutExpired):
                    child.wait(deadline - time.monotonic())
                child.kill()
                child.wait()
