"""How a signal leaves a node: on its topic or, to readers in the same process, by reference."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.executors import Executor
from rclpy.node import Node
from rclpy.qos import QoSProfile

from curiobot.nodes.conversions.messages import Codec

Take = Callable[[int, Any], None]  # takes a stamp and a value
Parcel = tuple[Take, int, Any]


class Courier:
    """rclcpp's intra-process delivery, which rclpy lacks. Callbacks still run one at a time."""

    def __init__(self, executor: Executor) -> None:
        self.thread = threading.get_ident()  # the executor's
        self._executor = executor
        self._round: deque[Parcel] = deque()  # being delivered
        self._waiting: list[Parcel] = []

    def post(self, take: Take, stamp: int, value: Any, wait: bool) -> None:
        """With `wait`, the timers, services and messages that are due come first."""
        if self._round and not wait:
            self._round.append((take, stamp, value))
            return
        if not self._waiting:
            self._executor.create_task(self._deliver)
        self._waiting.append((take, stamp, value))

    def _deliver(self) -> None:
        self._round, self._waiting = deque(self._waiting), []
        while self._round:
            take, stamp, value = self._round[0]
            take(stamp, value)
            self._round.popleft()


class Outlet:
    """`readers` are the nodes of this run that wait for it."""

    def __init__(
        self, node: Node, topic: str, codec: Codec, readers: frozenset[str], qos: QoSProfile
    ) -> None:
        self.topic, self.readers, self._encode = topic, readers, codec.encode
        self.publisher = node.create_publisher(codec.message, topic, qos)
        self._listeners = self.publisher.handle.get_subscription_count
        self._courier: Courier | None = None
        self._takers: Sequence[tuple[Take, bool]] = ()

    def shortcut(self, courier: Courier, takers: Sequence[tuple[Take, bool]]) -> None:
        """Every reader is in this process. The topic is then used only while others listen too."""
        self._courier, self._takers = courier, takers

    def send(self, stamp: int, value: Any) -> None:
        """What nobody listens to is not even encoded."""
        courier, listeners = self._courier, self._listeners()
        if courier and listeners <= len(self._takers) and threading.get_ident() == courier.thread:
            for take, wait in self._takers:
                courier.post(take, stamp, value, wait)
        elif listeners or self.readers:
            self.publisher.publish(self._encode(value, stamp))
