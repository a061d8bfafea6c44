"""A node that holds a part of the run's state, and works through the steps one by one."""

from typing import Any

from rclpy.context import Context

from curiobot.core.state import nest
from curiobot.nodes.base.inbox import Inbox
from curiobot.nodes.base.protocol import NEWEST, SNAPSHOTS
from curiobot.nodes.base.snapshots import SNAPSHOT, Snapshot
from curiobot.nodes.base.supervised import SupervisedNode
from curiobot.nodes.graph import SUPERVISOR, Graph


class SteppingNode(SupervisedNode):
    """Its first snapshot tells the supervisor that it is ready. It does no work before that."""

    def __init__(
        self,
        name: str,
        graph: Graph,
        context: Context,
        sections: tuple[str, ...],
        part: Any,
        key: str,
        own: tuple[str, ...] = (),
    ) -> None:
        super().__init__(name, graph, context, sections, own)
        self.part, self._key = part, key  # the key of its state in a checkpoint
        self.steps = graph.job.restore({key: part})  # finished
        self.inbox = Inbox()
        self.started = False
        self.busy = False  # in mid-step, when its state is not one to save
        self._snapshot_at: int | None = None
        self._snapshots = self.offer(SNAPSHOTS, SNAPSHOT, [SUPERVISOR], NEWEST)

    def start(self) -> None:
        """Called once, when every topic is connected."""

    def work(self) -> bool:
        """Go as far with this step as the inbox allows, and say whether it is finished."""
        raise NotImplementedError

    def next_step(self) -> None:
        self.inbox.finish()
        self.steps, self.busy = self.steps + 1, False

    def accept(self, signal: str, stamp: int, value: Any) -> None:
        self.inbox.put(signal, stamp, value)
        self.advance()

    def advance(self) -> None:
        while self.started and not self.failed and self.work():
            pass
        if self._snapshot_at == self.steps and not self.busy and (self.started or self.matched()):
            self._send_snapshot()
            if not self.started:
                self.started = True
                self.start()
                self.advance()

    def snapshot(self, step: int, serial: int) -> None:
        self._snapshot_at = step
        self.advance()

    def tick(self) -> None:
        super().tick()
        self.advance()

    def _send_snapshot(self) -> None:
        self._snapshot_at, label = None, f"{self.graph.run_id} {self.name} {self.steps}"
        self._snapshots.send(0, Snapshot(label, nest(self._key, self.part.state())))
