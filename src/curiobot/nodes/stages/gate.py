"""The gate's node. It admits a frame only with the supervisor's leave, so one step is in flight."""

import math
import time
import zlib
from collections.abc import Mapping
from typing import Any

from rclpy.context import Context

from curiobot.bags.admission import Admission
from curiobot.core.geometry import Pose
from curiobot.core.wiring import Pipeline
from curiobot.nodes.base.protocol import PERMITS, Permit
from curiobot.nodes.conversions.messages import codec
from curiobot.nodes.graph import Graph
from curiobot.nodes.stages.stage import StageNode

PREVIEWS = 1.0  # s between those of a live camera


class GateNode(StageNode):
    def __init__(
        self,
        name: str,
        graph: Graph,
        context: Context,
        sections: tuple[str, ...] = (),
        own: tuple[str, ...] = (),
    ) -> None:
        super().__init__(name, graph, context, sections, own)
        self._permit: Permit | None = None
        self._void = -1  # the last serial that was taken back
        self._preview: Mapping[str, Any] = {}
        self._preview_due = 0.0  # monotonic
        self._fov: dict[str, Any] = {}  # as a live gate sent it
        self.inlets.append(self.listen(PERMITS, codec(Permit), self._on_permit))

    def choose(self, permit: Permit) -> tuple[int, Permit] | None:
        """The stamp of a frame whose signals are all in the inbox, and the switches for it."""
        raise NotImplementedError

    def upcoming(self) -> dict[str, Any] | None:
        """All that the next step would read, if it has come. Nothing is admitted."""
        signals = {**self.inbox.signals}
        if self._reads - signals.keys() != {"stamp"}:
            return None
        return signals | {"stamp": self.inbox.stamp / 1e9}

    def exhibited(self, paused: bool) -> Mapping[str, Any]:
        """A run that starts paused shows what a spare copy of the stack makes of a frame."""
        if written := super().exhibited(paused):
            self._preview = {}
        elif paused and time.monotonic() >= self._preview_due and (signals := self.upcoming()):
            spare = Pipeline(self.plan.wiring, self.plan.settings, self.plan.run.seed)
            self.graph.job.restore(spare.parts)
            if recorded := signals.get("switches"):
                spare.parts[self.name].learning = recorded.learning
            spare.step(signals)
            stages = self.plan.wiring.stages
            self._preview = {name: signals[name] for stage in stages for name in stage.writes}
            self._preview_due = time.monotonic() + PREVIEWS if self.plan.robot.live else math.inf
        return {**(written or self._preview), **self._fov}

    def send(self, signal: str, stamp: int, value: Any) -> None:
        if signal == "fov":
            self._fov = {signal: value}
        super().send(signal, stamp, value)

    def work(self) -> bool:
        if not self.busy:
            if self._permit is None or (chosen := self.choose(self._permit)) is None:
                return False
            self._permit = None
            self._admit(*chosen)
        return super().work()

    def snapshot(self, step: int, serial: int) -> None:
        self._void = serial
        if self._permit and self._permit.serial <= serial:
            self._permit = None
        super().snapshot(step, serial)

    def _admit(self, stamp: int, permit: Permit) -> None:
        self.inbox.announce(stamp)
        self.inbox.put("stamp", stamp, stamp / 1e9)
        self.part.learning = permit.learning
        if permit.gap:
            self.part.interrupt()
        if permit.recall and hasattr(self.part, "recall"):
            self.part.recall(Pose(permit.recall_pan, permit.recall_tilt))
        if "admission" in self._outlets:
            checksum = zlib.crc32(self.inbox.signals["image"])
            self.send("admission", stamp, Admission(self.steps, checksum, *permit[1:]))

    def _on_permit(self, stamp: int, permit: Permit) -> None:
        if permit.serial > self._void:
            self._permit = permit
            self.advance()


class LockStepGateNode(GateNode):
    """A simulator shows one frame for each step, at a known time."""

    def upcoming(self) -> dict[str, Any] | None:
        self.inbox.announce(self.plan.stamp(self.steps))
        return super().upcoming()

    def choose(self, permit: Permit) -> tuple[int, Permit] | None:
        self.inbox.announce(stamp := self.plan.stamp(self.steps))
        return (stamp, permit) if self._reads - self.inbox.signals.keys() == {"stamp"} else None
