"""How a signal leaves a node: on its topic or, to readers in the same process, by reference."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rclpy.executors import Executor
from rclpy.node import Node
from rclpy.qos import QoSProfile

from curiobot.nodes.conversions.messages import Codec

Take = Callable[[int, Any], None]  # takes a stamp and a value
Deliver = Callable[[int, Any, str], None]  # and the frame_id that their message would have


class Courier:
    """rclcpp's intra-process delivery, which rclpy lacks. Callbacks still run one at a time."""

    def __init__(self, executor: Executor) -> None:
        self.thread = threading.get_ident()  # the executor's
        self._executor = executor
        self._round: deque[Callable[[], None]] = deque()  # being delivered
        self._waiting: list[Callable[[], None]] = []

    def post(self, delivery: Callable[[], None], wait: bool) -> None:
        """With `wait`, the timers, services and messages that are due come first."""
        if self._round and not wait:
            self._round.append(delivery)
            return
        if not self._waiting:
            self._executor.create_task(self._deliver)
        self._waiting.append(delivery)

    def _deliver(self) -> None:
        self._round, self._waiting = deque(self._waiting), []
        while self._round:
            self._round[0]()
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
        self._takers: Sequence[tuple[Deliver, bool]] = ()

    def shortcut(self, courier: Courier, takers: Sequence[tuple[Deliver, bool]]) -> None:
        """Every reader is in this process. The topic is then used only while others listen too."""
        self._courier, self._takers = courier, takers

    def send(self, stamp: int, value: Any, frame_id: str = "") -> None:
        """What nobody listens to is not even encoded."""
        courier, listeners = self._courier, self._listeners()
        if courier and listeners <= len(self._takers) and threading.get_ident() == courier.thread:
            for take, wait in self._takers:
                courier.post(partial(take, stamp, value, frame_id), wait)
        elif listeners or self.readers:
            self.publisher.publish(self._encode(value, stamp, frame_id))
