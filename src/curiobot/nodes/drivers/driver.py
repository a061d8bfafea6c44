"""A driver's node in a run, which pauses while the device does not work."""

import json
from typing import Any

from diagnostic_msgs.msg import KeyValue
from rclpy.context import Context

from curiobot.core.settings import configure
from curiobot.nodes.base.protocol import LATCHED
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.drivers.bridge import Bridge
from curiobot.nodes.graph import Graph
from curiobot.runs.robots import EMULATOR
from curiobot.runs.settings import RunSettings

DATA_SHEET = "emulator/data_sheet"  # KeyValue: the run's ID, and the drivers' settings as JSON


class DriverNode(RunNode):
    """In an emulated run it uses the emulator's addresses, whatever the settings name."""

    kind: type[Bridge]

    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, self.kind.settings(graph.job.plan), self.kind.own)
        self.bridge = self.kind(self, self.link)
        self._run = None if EMULATOR in self.roles else self.plan.run
        if self._run is None:
            self.create_subscription(KeyValue, DATA_SHEET, self.guarded(self._on_sheet), LATCHED)

    def _on_sheet(self, message: KeyValue) -> None:
        if message.key == self.graph.run_id:
            values = self.plan.run.model_dump(), json.loads(message.value)
            self._run = configure(RunSettings, *values)

    def accept(self, signal: str, stamp: int, value: Any) -> None:
        self.bridge.accept(signal, stamp, value)

    def tick(self) -> None:
        super().tick()
        if self.bridge.driver is None and self._run and self.link.folder and not self.link.failed:
            self.bridge.start(self._run)
        self.bridge.tick()

    def destroy_node(self) -> None:
        self.bridge.close()
        super().destroy_node()
