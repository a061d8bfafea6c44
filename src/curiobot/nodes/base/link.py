"""A node's link to the supervisor of a run. Any rclpy node can have one."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rclpy.node import Node

from curiobot.core.errors import InputError, RunError
from curiobot.nodes.base import protocol
from curiobot.nodes.base.protocol import TICK, Folder, Notice, NoticeKind, Order, OrderKind
from curiobot.nodes.compat import publisher_count

GRACE = 8.0  # s that it outlives Ctrl-C or a failure, so that the supervisor can still save the run


def guard(
    node: Node, fail: Callable[[str], None], callback: Callable[..., None]
) -> Callable[..., None]:
    """An error in the callback fails the run in good order, so that it can still be saved."""

    def guarded(*arguments: Any) -> None:
        try:
            callback(*arguments)
        except (InputError, RunError, OSError) as error:
            fail(str(error))
        except Exception as error:
            node.get_logger().error(traceback.format_exc())
            fail(f"the {node.get_name()} node raised {error!r}")

    return guarded


class SupervisorLink:
    """Set the `on_` callbacks, call `tick` every TICK, and end the node once there is a `status`.

    Until there is a `folder` the node must touch no device and send no signal, since the namespace
    may be another run's.
    """

    def __init__(self, node: Node, run_id: str) -> None:
        self._node, self._run_id = node, run_id
        self.on_join: Callable[[Path], None] = lambda folder: None
        self.on_halt: Callable[[], None] = lambda: None  # also at Ctrl-C, and when the node fails
        self.on_snapshot: Callable[[Order], None] = lambda order: None
        self.on_close: Callable[[], None] = lambda: None
        self.folder: Path | None = None  # the run's, once its supervisor has the namespace
        self.failure: str | None = None
        self.status: int | None = None  # the node's exit status, once it has nothing more to do
        self._held: str | None = None  # the reason
        self._supervised = False  # at any time so far
        self._ticks_left: float | None = None
        self._publish = protocol.NOTICES.publisher(node)
        self._orders = protocol.ORDERS.subscribe(node, guard(node, self.fail, self._obey))
        protocol.FOLDER.subscribe(node, guard(node, self.fail, self._join))

    @property
    def failed(self) -> bool:
        return self.failure is not None

    def hold(self, reason: str) -> None:
        """Pause the run, saved, until `release`. It then goes on after a gap.

        With no reason, as while a device starts, the user is not told.
        """
        if reason != self._held:
            self._held = reason
            self.notify(NoticeKind.HOLD, reason)

    def release(self) -> None:
        if self._held is not None:
            self._held = None
            self.notify(NoticeKind.RELEASE)

    def note(self, text: str) -> None:
        """Tell the user, now and in the run's summary."""
        self._node.get_logger().warning(text)
        self.notify(NoticeKind.NOTE, text)

    def fail(self, reason: str) -> None:
        """End the run, saved, with status 1."""
        if not self.failed:
            self.failure = reason
            self.notify(NoticeKind.FAIL, reason)
            if self._alone():
                self._node.get_logger().error(f"Stopping: {reason}")
            self.interrupt()

    def notify(self, kind: NoticeKind, text: str = "") -> None:
        self._publish(Notice(self._run_id, self._node.get_name(), kind, text))

    def interrupt(self) -> None:
        """The process was asked to end."""
        self.on_halt()
        if self._ticks_left is None:
            self._ticks_left = GRACE / TICK

    def abandon(self) -> None:
        """No supervisor is left to save the run."""
        self.failure, self.status = "its main process was killed", 1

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
        return self.folder is None or not publisher_count(self._node, self._orders)

    def _join(self, folder: Folder) -> None:
        if folder.run_id == self._run_id and self.folder is None:
            self.folder = Path(folder.path)
            self.on_join(self.folder)

    def _obey(self, order: Order) -> None:
        if order.run_id != self._run_id:
            return
        match order.kind:
            case OrderKind.SNAPSHOT:
                self.on_snapshot(order)
            case OrderKind.HALT:
                self.on_halt()
            case OrderKind.CLOSE:
                self.on_close()
            case OrderKind.FINISH:
                self.status = int(self.failed)
