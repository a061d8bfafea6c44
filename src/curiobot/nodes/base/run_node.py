"""A node of a run. It has `ports` for its signals, and a `link` to its supervisor."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.context import Context
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.timer import Timer

from curiobot.bags import cdr
from curiobot.nodes.base.link import SupervisorLink, guard
from curiobot.nodes.base.parameters import declare_settings
from curiobot.nodes.base.ports import Ports
from curiobot.nodes.compat import steady_timer
from curiobot.nodes.conversions.messages import codec
from curiobot.nodes.graph import SUPERVISOR, Graph, roles, signals


class RunNode(Node):
    """It declares the settings in `sections` (None: all) as its parameters.

    `own` names the signals of its role whose topics it sets up itself. It ends when the supervisor
    says so, or goes; clean up in `destroy_node`.
    """

    def __init__(
        self,
        name: str,
        graph: Graph,
        context: Context,
        sections: tuple[str, ...] | None,
        own: tuple[str, ...] = (),
    ) -> None:
        remaps = [word for old, new in graph.remappings for word in ("-r", f"{old}:={new}")]
        super().__init__(
            name,
            context=context,
            namespace=graph.namespace,
            cli_args=["--ros-args", *remaps],
            parameter_overrides=[Parameter("use_sim_time", value=graph.use_sim_time)],
        )
        self.name, self.graph, self.plan = name, graph, graph.job.plan
        declare_settings(self, self.plan, sections)
        self.roles, self.signals = roles(self.plan), signals(self.plan)
        self.ports = Ports(self, self.guarded)
        for signal, (kind, topic, _) in self.signals.items():
            if signal in self.roles[name].writes and signal not in own:
                readers = [reader for reader, role in self.roles.items() if signal in role.reads]
                self.ports.write(signal, kind, topic, readers)
            if signal in self.roles[name].reads and signal not in own:
                self.ports.require(topic, codec(kind), partial(self.accept, signal))
        if self.plan.robot.live:  # or the first frame would wait for it, in every process
            cdr.types()
        self.on_tick: list[Callable[[], None]] = []
        if name != SUPERVISOR:  # which overrides all that uses it
            self.link = SupervisorLink(self, graph.run_id)
            self.on_tick.append(self.link.tick)

    def guarded(self, callback: Callable[..., None]) -> Callable[..., None]:
        return guard(self, self.fail, callback)

    def wall_timer(self, period: float, callback: Callable[[], None]) -> Timer:
        """A timer that goes on when the simulated clock stands still."""
        return steady_timer(self, period, self.guarded(callback))

    def accept(self, signal: str, stamp: int, value: Any) -> None:
        """Take a valid message of a signal that this node reads."""

    def send(self, signal: str, stamp: int, value: Any) -> None:
        self.ports.send(signal, stamp, value)

    @property
    def status(self) -> int | None:
        """Its exit status, once it has nothing more to do."""
        return self.link.status

    def tick(self) -> None:
        """Called every TICK of the wall clock."""
        for callback in self.on_tick:
            callback()

    def interrupt(self) -> None:
        """The process was asked to end."""
        self.link.interrupt()

    def fail(self, reason: str) -> None:
        """End the run, saved, with status 1."""
        self.link.fail(reason)

    def abandon(self, reason: str) -> None:
        """Another process of the run has gone."""
        self.link.abandon()
