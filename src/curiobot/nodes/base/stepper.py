"""Takes a node that holds a part of the run's state through the steps, one by one."""

from collections.abc import Callable
from typing import Any

from curiobot.core.state import nest
from curiobot.nodes.base.inbox import Inbox
from curiobot.nodes.base.protocol import NEWEST, SNAPSHOT, SNAPSHOTS, Order, Snapshot, SnapshotLabel
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.graph import SUPERVISOR


class Stepper:
    """The first snapshot tells the supervisor that the node is ready. No work is done before it.

    `key` is that of the part's state in a checkpoint. `work` goes as far with this step as the
    inbox allows, and says whether it is finished.
    """

    def __init__(self, node: RunNode, part: Any, key: str, work: Callable[[], bool]) -> None:
        self._node, self.part, self._key, self._work = node, part, key, work
        self.on_start: Callable[[], None] = lambda: None  # every topic is connected
        self.may_snapshot: Callable[[], bool] = lambda: True  # asked last, just before one is sent
        self.steps = node.graph.job.restore({key: part})  # finished
        self.inbox = Inbox()
        self.busy = False  # in mid-step, when its state is not one to save
        self._started = False
        self._snapshot_at: int | None = None
        self._snapshots = node.ports.offer(SNAPSHOTS.name, SNAPSHOT, [SUPERVISOR], NEWEST)
        node.link.on_snapshot = self.snapshot
        node.on_tick.append(self.advance)

    def put(self, signal: str, stamp: int, value: Any) -> None:
        self.inbox.put(signal, stamp, value)
        self.advance()

    def next_step(self) -> None:
        self.inbox.finish()
        self.steps, self.busy = self.steps + 1, False

    def snapshot(self, order: Order) -> None:
        self._snapshot_at = order.step
        self.advance()

    def advance(self) -> None:
        node = self._node
        while self._started and not node.link.failed and self._work():
            pass
        due = self._snapshot_at == self.steps and not self.busy
        if due and (self._started or node.ports.matched()) and self.may_snapshot():
            self._snapshot_at, label = None, SnapshotLabel(node.graph.run_id, node.name, self.steps)
            state = nest(self._key, self.part.state())
            self._snapshots.send(0, Snapshot(label, lambda: state))
            if not self._started:
                self._started = True
                self.on_start()
                self.advance()
