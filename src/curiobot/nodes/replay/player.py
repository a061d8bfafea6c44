"""A recording's node: a camera and a clock, in lock-step with the decisions."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from rclpy.context import Context

from curiobot.bags.sources import open_source
from curiobot.core.state import Stateful
from curiobot.nodes.base.protocol import NoticeKind
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.base.stepper import Stepper
from curiobot.nodes.base.timekeeper import Timekeeper
from curiobot.nodes.graph import Graph
from curiobot.nodes.replay.playback import PlayedStep, scenes

LONGEST_WAIT = 5.0  # s; a longer pause in the recording is cut to this
CATCH_UP = 0.1  # s of lateness that is made up for


class PlayerNode(RunNode):
    """While one step is decided, a thread reads and decodes the next."""

    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("replay",))
        self.stepper = Stepper(self, Stateful(), "world", self.work)
        self.stepper.on_start = self._show
        self._timekeeper = Timekeeper(self)
        self._source, self._told = open_source(self.plan), 0
        self._scenes = islice(scenes(self.plan, self._source), self.stepper.steps, None)
        self._reader = ThreadPoolExecutor(1, "player")
        self._ahead = self._reader.submit(next, self._scenes, None)
        self._shown: tuple[int, float] | None = None  # the last stamp, and when it was due
        self._timer = self.wall_timer(1.0, self._show)
        self._timer.cancel()

    def accept(self, signal: str, stamp: int, value: object) -> None:
        self.stepper.put(signal, stamp, value)

    def work(self) -> bool:
        if self.plan.stack.action not in self.stepper.inbox.signals:
            return False
        self.stepper.next_step()
        self._show()
        return True

    def _show(self) -> None:
        self._timer.cancel()
        scene = self._ahead.result() if self.stepper.steps < self.plan.run.steps else None
        for note in self._source.notes[self._told :]:
            self._told += 1
            print(note, flush=True)
            self.link.notify(NoticeKind.NOTE, note)
        if scene is None:
            self.link.notify(NoticeKind.DONE)
        elif self._is_due(scene):
            self._ahead = self._reader.submit(next, self._scenes, None)
            self.stepper.inbox.announce(scene.stamp)
            self._timekeeper.step(scene.stamp)
            self.ports.frame_id = scene.frame_id
            for signal in self.roles[self.name].writes:
                self.send(signal, scene.stamp, scene.signals[signal])

    def _is_due(self, scene: PlayedStep) -> bool:
        """If it is not, the timer is set for when it is."""
        due, rate = (now := time.monotonic()), self.plan.run.replay.rate
        if rate and self._shown:
            longest = min(LONGEST_WAIT, self.plan.run.step_timeout / 2)
            due = self._shown[1] + min(max(scene.stamp - self._shown[0], 0) / 1e9 / rate, longest)
        if due > now + 0.001:
            self.destroy_timer(self._timer)
            self._timer = self.wall_timer(due - now, self._show)
            return False
        self._shown = scene.stamp, max(due, now - CATCH_UP)
        return True

    def destroy_node(self) -> None:
        self._reader.shutdown()
        self._source.close()
        super().destroy_node()
