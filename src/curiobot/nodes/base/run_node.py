"""What every node of a run shares: its topics, made from the wiring table."""

import time
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rclpy.context import Context
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription
from rclpy.timer import Timer
from std_msgs.msg import Float32

from curiobot.core.errors import InputError, RunError
from curiobot.nodes.base.outlet import Outlet, Take
from curiobot.nodes.base.parameters import declare_settings
from curiobot.nodes.base.protocol import RELIABLE
from curiobot.nodes.compat import publisher_count, steady_timer
from curiobot.nodes.conversions.messages import Codec, codec
from curiobot.nodes.graph import Graph, roles, signals

PLOTTED = ("reward", "td_error", "prediction_error", "progress", "categories")


class RunNode(Node):
    """It declares the settings in `sections` (None: all) as its parameters.

    `own` names the signals of its role whose topics it sets up itself.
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
        self.status: int | None = None  # its exit status, once it has nothing more to do
        self._quiet_until: dict[str, float] = {}

        self.roles, self.signals = roles(self.plan), signals(self.plan)
        reads, writes = self.roles[name]
        self.outlets: list[Outlet] = []
        self.takers: dict[str, Take] = {}  # by topic, for values that come from this process
        self._outlets = {signal: self._outlet(signal) for signal in writes if signal not in own}
        self._plots = {signal: self._plots_of(signal) for signal in self._outlets}
        self.inlets = [self._inlet(signal) for signal in reads if signal not in own]

    def _outlet(self, signal: str) -> Outlet:
        kind, topic, _ = self.signals[signal]
        readers = [name for name, role in self.roles.items() if signal in role.reads]
        return self.offer(topic, codec(kind), readers)

    def _plots_of(self, signal: str) -> list[tuple[str, Publisher]]:
        return [
            (field, self.create_publisher(Float32, f"{self.name}/{field}", RELIABLE))
            for field in getattr(self.signals[signal].kind, "_fields", ())
            if field in PLOTTED
        ]

    def _inlet(self, signal: str) -> Subscription:
        kind, topic, _ = self.signals[signal]
        return self.listen(topic, codec(kind), partial(self.accept, signal))

    def offer(
        self, topic: str, codec: Codec, readers: Sequence[str], qos: QoSProfile = RELIABLE
    ) -> Outlet:
        self.outlets.append(Outlet(self, topic, codec, frozenset(readers), qos))
        return self.outlets[-1]

    def listen(self, topic: str, codec: Codec, take: Take) -> Subscription:
        """Call `take(stamp, value)` for each message that is valid."""
        self.takers[topic], receive = self.guarded(take), self.receiver(topic, codec, take)
        return self.create_subscription(codec.message, topic, receive, RELIABLE, raw=True)

    def receiver(self, topic: str, codec: Codec, take: Take) -> Callable[[bytes], None]:
        def receive(data: bytes) -> None:
            try:
                stamp, value = codec.decode(data)
            except InputError as error:
                self.dropped(topic, error)
            else:
                take(stamp, value)

        return self.guarded(receive)

    def guarded(self, callback: Callable[..., None]) -> Callable[..., None]:
        """An error in the callback fails the run in good order, so that it can still be saved."""

        def guard(*arguments: Any) -> None:
            try:
                callback(*arguments)
            except (InputError, RunError, OSError) as error:
                self.fail(str(error))
            except Exception as error:
                self.get_logger().error(traceback.format_exc())
                self.fail(f"the {self.name} node raised {error!r}")

        return guard

    def wall_timer(self, period: float, callback: Callable[[], None]) -> Timer:
        """A timer that goes on when the simulated clock stands still."""
        return steady_timer(self, period, self.guarded(callback))

    def dropped(self, topic: str, reason: object) -> None:
        """Warn, at most once a second for each topic."""
        if time.monotonic() >= self._quiet_until.get(topic, 0):
            self._quiet_until[topic] = time.monotonic() + 1
            self.get_logger().warning(f"Dropped a message on {topic}: {reason}")

    def accept(self, signal: str, stamp: int, value: Any) -> None:
        """Take a valid message of a signal that this node reads."""

    def tick(self) -> None:
        """Called every TICK of the wall clock."""

    def interrupt(self) -> None:
        """The process was asked to end."""

    def fail(self, reason: str) -> None:
        """End the run, saved, with status 1."""
        raise NotImplementedError

    def abandon(self, reason: str) -> None:
        """Another process of the run has gone."""
        self.fail(reason)

    def matched(self) -> bool:
        """Whether every topic is connected, so that nothing sent from now on is lost."""
        heard = all(publisher_count(self, inlet) for inlet in self.inlets)
        return heard and all(map(self._reaches, self.outlets))

    def _reaches(self, outlet: Outlet) -> bool:
        """By name, since a count alone would take `ros2 topic echo` for one of them."""
        publisher, readers = outlet.publisher, outlet.readers
        found = self.get_subscriptions_info_by_topic(publisher.topic_name)
        named = readers <= {info.node_name for info in found}
        return named and publisher.get_subscription_count() >= len(readers)

    def send(self, signal: str, stamp: int, value: Any) -> None:
        self._outlets[signal].send(stamp, value)
        for field, plot in self._plots[signal]:
            if plot.get_subscription_count():
                plot.publish(Float32(data=float(getattr(value, field))))
