"""A node that answers to the supervisor: the base of drivers, and of the nodes that hold state."""

from pathlib import Path

from diagnostic_msgs.msg import KeyValue
from rclpy.context import Context
from std_msgs.msg import String

from curiobot.nodes.base.folder_topic import await_folder
from curiobot.nodes.base.protocol import LATCHED, NOTICES, ORDERS, TICK
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.compat import publisher_count
from curiobot.nodes.graph import Graph

GRACE = 8.0  # s that it outlives Ctrl-C or a failure, so that the supervisor can still save the run


class SupervisedNode(RunNode):
    """It ends when the supervisor says so, or goes. Clean up in `destroy_node`.

    Until it has joined its own supervisor it must touch no device and send no signal, since the
    namespace may be another run's.
    """

    def __init__(
        self,
        name: str,
        graph: Graph,
        context: Context,
        sections: tuple[str, ...],
        own: tuple[str, ...] = (),
    ) -> None:
        super().__init__(name, graph, context, sections, own)
        self.failed = False
        self.folder: Path | None = None  # the run's, once it has joined
        self._held: str | None = None  # the reason
        self._supervised = False
        self._ticks_left: float | None = None
        self._notices = self.create_publisher(KeyValue, NOTICES, LATCHED)
        self._orders = self.create_subscription(
            String, ORDERS, self.guarded(self._on_order), LATCHED
        )
        await_folder(self, self.join)

    def join(self, folder: Path) -> None:
        """Its own supervisor has the namespace."""
        self.folder = folder

    def hold(self, reason: str) -> None:
        """Pause the run, saved, until `release`. It then goes on after a gap.

        With no reason, as while a device starts, the user is not told.
        """
        if reason != self._held:
            self._held = reason
            self._notify("hold", reason)

    def release(self) -> None:
        if self._held is not None:
            self._held = None
            self._notify("release")

    def note(self, text: str) -> None:
        """Tell the user, now and in the run's summary."""
        self.get_logger().warning(text)
        self._notify("note", text)

    def done(self) -> None:
        """There are no more frames, so the run is finished."""
        self._notify("done")

    def fail(self, reason: str) -> None:
        if not self.failed:
            self.failed = True
            self._notify("fail", reason)
            if self._alone():
                self.get_logger().error(f"Stopping: {reason}")
            self.interrupt()

    def abandon(self, reason: str) -> None:
        """No supervisor is left to save the run."""
        self.failed, self.status = True, 1

    def snapshot(self, step: int, serial: int) -> None:
        """The supervisor wants the state after `step` steps, and takes back its permits."""

    def halt(self) -> None:
        """The run is being cut short, so nothing may go on moving."""

    def close(self) -> None:
        """The last checkpoint is saved, and the run can still be failed."""

    def interrupt(self) -> None:
        self.halt()
        if self._ticks_left is None:
            self._ticks_left = GRACE / TICK

    def tick(self) -> None:
        alone = self._alone()
        self._supervised |= not alone
        if self._ticks_left is not None:
            self._ticks_left -= 1
            if self._ticks_left <= 0 or (alone and (self._supervised or not self.failed)):
                self.status = int(self.failed)
        elif alone and self._supervised and self.status is None:
            self.fail("the supervisor has gone")

    def _alone(self) -> bool:
        return self.folder is None or not publisher_count(self, self._orders)

    def _notify(self, kind: str, reason: str = "") -> None:
        self._notices.publish(KeyValue(key=f"{self.graph.run_id} {self.name} {kind}", value=reason))

    def _on_order(self, message: String) -> None:
        match message.data.split():
            case [self.graph.run_id, "snapshot", step, serial]:
                self.snapshot(int(step), int(serial))
            case [self.graph.run_id, "halt"]:
                self.halt()
            case [self.graph.run_id, "close"]:
                self.close()
            case [self.graph.run_id, "finish"]:
                self.status = int(self.failed)
