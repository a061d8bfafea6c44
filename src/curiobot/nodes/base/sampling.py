"""How the viewer samples a run, so that no map is sent at the step rate.

While a page is open, the viewer asks for a sample now and then. Between two steps the supervisor
then publishes its status, and each stage answers that with a picture of what it last wrote.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any

from std_msgs.msg import Empty, String

from curiobot.nodes.base.protocol import RELIABLE
from curiobot.nodes.base.run_node import RunNode

VIEWER = "viewer"
REQUESTS = "viewer/request"  # Empty
STATUS = "supervisor/status"  # String: a JSON object
PICTURES = "viewer/pictures"  # String: "<node> <the status's step> <a JSON object, by signal>"


class Announcer:
    """The supervisor's part."""

    def __init__(self, node: RunNode, status: Callable[[], dict[str, Any]]) -> None:
        self._status = status
        self._ticks: int | None = None  # for which a request has waited
        self._publisher = node.create_publisher(String, STATUS, RELIABLE)
        node.create_subscription(Empty, REQUESTS, self._on_request, RELIABLE)

    def _on_request(self, message: Empty) -> None:
        self._ticks = self._ticks or 0

    def announce(self) -> None:
        if self._ticks is not None:
            self._ticks = None
            self._publisher.publish(String(data=json.dumps(self._status())))

    def tick(self) -> None:
        """When no step ends, as in a pause, the request is answered all the same."""
        if self._ticks is not None:
            self._ticks += 1
            if self._ticks > 1:
                self.announce()


class Exhibit:
    """A stage's part. `signals(paused)` gives the values to show."""

    def __init__(self, node: RunNode, signals: Callable[[bool], Mapping[str, Any]]) -> None:
        self._node, self._signals = node, signals
        self._drawn: Mapping[str, Any] = {}
        self._step, self._pictures = -1, "{}"
        self._publisher = node.create_publisher(String, PICTURES, RELIABLE)
        node.create_subscription(String, STATUS, node.guarded(self._on_status), RELIABLE)

    def _on_status(self, message: String) -> None:
        from curiobot.viewer.pictures import picture  # it loads both stacks

        status, kinds = json.loads(message.data), self._node.signals
        values = self._signals(status["paused"] or bool(status["held"]))
        changed = any(value is not self._drawn.get(name) for name, value in values.items())
        if changed or status["step"] != self._step:
            self._drawn, self._step = values, status["step"]
            pictures = {name: picture(name, kinds[name].kind, values[name]) for name in values}
            self._pictures = json.dumps(pictures)
        self._publisher.publish(String(data=f"{self._node.name} {self._step} {self._pictures}"))
