"""The node of one stage in the wiring table."""

from collections.abc import Mapping
from typing import Any

from rclpy.context import Context

from curiobot.core.compiling import warm_up
from curiobot.nodes.base.sampling import Exhibit
from curiobot.nodes.base.stepping import SteppingNode
from curiobot.nodes.conversions.messages import stop_after
from curiobot.nodes.graph import BASE, Graph


class StageNode(SteppingNode):
    """The gate's view announces each step, and gives it its stamp."""

    def __init__(
        self,
        name: str,
        graph: Graph,
        context: Context,
        sections: tuple[str, ...] = (),
        own: tuple[str, ...] = (),
    ) -> None:
        plan = graph.job.plan
        self.stage = stage = next(stage for stage in plan.wiring.stages if stage.name == name)
        part = plan.wiring.part(stage, plan.settings, plan.run.seed)
        super().__init__(name, graph, context, stage.sections + sections, part, name, own)
        self._reads, self._previous = frozenset(stage.reads), frozenset(stage.previous)
        self._written: tuple[Any, ...] = ()
        if plan.robot.live:  # or a stage in its own process might first do it in mid-run
            warm_up()
        if plan.run.view and name != BASE:
            Exhibit(self, self.exhibited)

    def exhibited(self, paused: bool) -> Mapping[str, Any]:
        """The signals that the live page is shown."""
        return dict(zip(self.stage.writes, self._written, strict=False))

    def accept(self, signal: str, stamp: int, value: Any) -> None:
        if signal == "view":
            self.inbox.announce(stamp)
        super().accept(signal, stamp, value)

    def work(self) -> bool:
        signals, stage = self.inbox.signals, self.stage
        if not self.busy:
            if not self._reads <= signals.keys():
                return False
            self.busy = True
            self._written = values = self.part.step(*[signals[name] for name in stage.reads])
            for name, value in zip(stage.writes, values, strict=True):
                self.send(name, self.inbox.stamp, value)
        if not self.finished():
            return False
        if stage.previous:
            self.part.feedback(*[signals[name] for name in stage.previous])
        self.next_step()
        return True

    def finished(self) -> bool:
        """Whether all has come that it waits for after its own part of the step."""
        return self._previous <= self.inbox.signals.keys()

    def send(self, signal: str, stamp: int, value: Any) -> None:
        super().send(signal, stamp, value)
        if self.signals[signal].kind == "turn":  # a velocity holds until it is taken back
            super().send(signal, *stop_after(value, stamp))
