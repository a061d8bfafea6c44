"""Running some or all of a graph's nodes in this process."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Protocol, runtime_checkable

import rclpy
from rclpy.context import Context
from rclpy.executors import Executor
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from curiobot.core.errors import RunError
from curiobot.core.system.scheduling import schedule_as_batch
from curiobot.jobs.direct import OnStep, Outcome, on_interrupt
from curiobot.nodes.base.outlet import Courier
from curiobot.nodes.base.participant import participant_of
from curiobot.nodes.base.protocol import TICK
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.bringup.classes import node_class
from curiobot.nodes.compat import FastestExecutor
from curiobot.nodes.environment import environment
from curiobot.nodes.graph import SUPERVISOR, Graph, compute_nodes
from curiobot.nodes.supervisor.node import SupervisorNode

# An error fails the run in good order, but that takes ticks. After this many, it just ends.
MOST_TICK_ERRORS = 10


@runtime_checkable
class Concluding(Protocol):
    """A node with something left to do once it is destroyed and the run's results are written."""

    def conclude(self, may_wait: Callable[[], bool]) -> None:
        """While `may_wait()`, another process may still be writing them."""


@contextmanager
def ros_context(arguments: Sequence[str] = ()) -> Iterator[Context]:
    """A context that Ctrl-C leaves alive, since the run is saved over its topics."""
    os.environ.update(environment())
    context = Context()
    rclpy.init(
        args=list(arguments), context=context, signal_handler_options=SignalHandlerOptions.NO
    )
    try:
        with participant_of(context):
            yield context
    finally:
        context.try_shutdown()


def composing_executor(nodes: Sequence[RunNode], context: Context) -> Executor:
    """Besides running the nodes, it carries the signals that only they read.

    What the supervisor reads waits its turn, so no run of steps keeps the executor to itself.
    """
    executor = FastestExecutor(context=context)
    takers = {node.name: node.ports.takers for node in nodes}
    courier = Courier(executor)
    for outlet in (outlet for node in nodes for outlet in node.ports.outlets if outlet.readers):
        here = [name for name in takers if name in outlet.readers and outlet.topic in takers[name]]
        if len(here) == len(outlet.readers):
            outlet.shortcut(courier, [(takers[n][outlet.topic], n == SUPERVISOR) for n in here])
    return executor


def host(
    graph: Graph,
    names: Sequence[str],
    context: Context,
    progress: OnStep = lambda steps: None,
    trouble: Callable[[], str | None] = lambda: None,
    make_executor: Callable[[Sequence[RunNode], Context], Executor] = composing_executor,
) -> tuple[int, Outcome | None]:
    """Spin the nodes until the last one named is done. Gives its exit status and any outcome.

    `trouble` is asked at every tick for a reason to give the run up.
    """
    stops: list[bool] = []

    def may_wait() -> bool:
        return SUPERVISOR not in names and not stops and not trouble()

    with on_interrupt(lambda: stops.append(True)), ExitStack() as afterwards:
        with ExitStack() as cleanup:
            nodes: list[RunNode] = []
            for name in names:
                nodes.append(node_class(graph.job.plan, name)(name, graph, context))
                cleanup.callback(nodes[-1].destroy_node)
                if isinstance(nodes[-1], Concluding):
                    afterwards.callback(nodes[-1].conclude, may_wait)
            if len(names) == 1 and names[0] in compute_nodes(graph.job.plan):
                schedule_as_batch()
            lead, executor = nodes[-1], make_executor(nodes, context)
            cleanup.callback(executor.shutdown)
            done = Future(executor=executor)
            ticks = [*(node.guarded(node.tick) for node in nodes[:-1]), lead.tick]
            errors = itertools.count(1)

            def tick() -> None:
                try:
                    if stops:
                        lead.interrupt()
                    if lead.status is None and (reason := trouble()):
                        lead.abandon(reason)
                    for node_tick in ticks:
                        node_tick()
                except Exception as error:
                    if next(errors) == MOST_TICK_ERRORS and lead.status is None:
                        done.set_exception(RunError(f"the {lead.name} node raised {error!r}"))
                    raise
                finally:
                    if lead.status is not None and not done.done():
                        done.set_result(lead.status)

            lead.wall_timer(TICK, tick)
            if isinstance(lead, SupervisorNode):
                lead.progress = progress
                cleanup.callback(lead.dismiss)
            for node in nodes:
                executor.add_node(node)
            executor.create_task(lead.guarded(tick))
            while not done.done():
                # With no timeout, this executor's deadline overflows and it spins for ever.
                executor.spin_until_future_complete(done, timeout_sec=60)
            status = done.result()
        stops.clear()
        # The report is drawn only now, when every driver has stopped its motors.
        return status, lead.outcome() if isinstance(lead, SupervisorNode) else None
