"""`curiobot-node NAME`: one node in its own process, set up by its ROS parameters."""

import argparse
import os
import sys
import threading
import time
from contextlib import nullcontext

from rclpy.context import Context
from rclpy.node import Node
from rclpy.utilities import remove_ros_args

from curiobot.core.errors import InputError, exiting_on_error, suggestion
from curiobot.core.system.leftovers import keep_temporary_files
from curiobot.core.system.memory import collect_rarely
from curiobot.jobs.direct import OnStep
from curiobot.nodes.bringup.hosting import host, ros_context
from curiobot.nodes.bringup.processes import PATIENCE
from curiobot.nodes.graph import SUPERVISOR, Graph
from curiobot.nodes.supervisor.namespace_lock import sole_run


def read_graph(name: str, context: Context) -> Graph:
    """A node would ignore a parameter that it does not declare, so a scout reads them all."""
    scout = Node(
        name,
        context=context,
        enable_rosout=False,
        start_parameter_services=False,
        automatically_declare_parameters_from_overrides=True,
    )
    given = {key: scout.get_parameter(key).value for key in scout.get_parameters_by_prefix("")}
    namespace = scout.get_namespace()
    scout.destroy_node()
    return Graph.from_parameters(given, namespace)


def _end_with_parent(orphaned: threading.Event) -> None:
    """Ask for a clean end, which stops the motors. A node that is stuck gets no choice."""
    os.read(sys.stdin.fileno(), 1)
    orphaned.set()
    time.sleep(PATIENCE)
    os._exit(1)


def _print_tenths(total: int) -> OnStep:
    def progress(steps: int) -> None:
        if steps % max(total // 10, 1) == 0:
            print(f"Step {steps} of {total}", flush=True)

    return progress


def main() -> int:
    collect_rarely()
    keep_temporary_files()
    parser = argparse.ArgumentParser(prog="curiobot-node", description=__doc__)
    parser.add_argument("name", help="supervisor, simulator, a driver, or a stage such as saliency")
    parser.add_argument("--child", action="store_true", help="end when standard input closes")
    options = parser.parse_args(remove_ros_args()[1:])
    orphaned = threading.Event()
    if options.child:
        threading.Thread(target=_end_with_parent, args=[orphaned], daemon=True).start()

    def trouble() -> str | None:
        return "its parent process has ended" if orphaned.is_set() else None

    with exiting_on_error(), ros_context(sys.argv) as context:
        graph = read_graph(name := options.name, context)
        if name not in graph.nodes:
            raise InputError(f"there is no node '{name}'; {suggestion(name, graph.nodes)}")
        progress = _print_tenths(graph.job.plan.run.steps)
        with sole_run(graph, context) if options.name == SUPERVISOR else nullcontext():
            status, outcome = host(graph, [options.name], context, progress, trouble)
    if outcome:
        print(*outcome.lines(), sep="\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
