"""How the viewer samples a run, so that no map is sent at the step rate.

While a page is open, the viewer asks for a sample now and then. Between two steps the supervisor
then publishes its status, and each stage answers that with a picture of what it last wrote.
"""

import json
from collections.abc import Callable, Sequence
from typing import Any

from std_msgs.msg import Empty, String

from curiobot.nodes.member import Member
from curiobot.nodes.protocol import RELIABLE

REQUESTS = "viewer/request"  # Empty
STATUS = "supervisor/status"  # String: a JSON object
PICTURES = "viewer/pictures"  # String: "<node> <a JSON object, by signal>"


class Announcer:
    """The supervisor's part."""

    def __init__(self, node: Member, status: Callable[[], dict[str, Any]]) -> None:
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
    """A stage's part. `written` gives the values of its last step."""

    def __init__(self, node: Member, signals: Sequence[str], written: Callable[[], Any]) -> None:
        self._node, self._signals, self._written = node, signals, written
        self._drawn: Any = ()
        self._message = String(data=f"{node.name} {{}}")
        self._publisher = node.create_publisher(String, PICTURES, RELIABLE)
        node.create_subscription(String, STATUS, node.guarded(self._on_status), RELIABLE)

    def _on_status(self, message: String) -> None:
        from curiobot.viewer.pictures import picture  # it loads both stacks

        if (values := self._written()) is not self._drawn and values:
            pictures = {
                signal: picture(signal, self._node.signals[signal].kind, value)
                for signal, value in zip(self._signals, values, strict=True)
            }
            self._drawn = values
            self._message = String(data=f"{self._node.name} {json.dumps(pictures)}")
        self._publisher.publish(self._message)
