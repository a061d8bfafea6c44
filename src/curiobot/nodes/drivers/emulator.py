"""The node that runs the emulated devices. The drivers reach them by their wire protocols alone."""

import json
from pathlib import Path

from diagnostic_msgs.msg import KeyValue
from rclpy.context import Context

from curiobot.devices.emulators.rigs import start_rig
from curiobot.nodes.drivers.driver import DATA_SHEET, stamp_at
from curiobot.nodes.follower import Follower
from curiobot.nodes.graph import Graph
from curiobot.nodes.protocol import LATCHED


class EmulatorNode(Follower):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("emulator", "scene"))
        self._rig = start_rig(self.plan.scene, self.plan.run.emulator, self.plan.run.seed)
        self._sheet = self.create_publisher(KeyValue, DATA_SHEET, LATCHED)
        self._sheet.publish(KeyValue(key=graph.run_id, value=json.dumps(self._rig.data_sheet)))

    def join(self, folder: Path) -> None:
        super().join(folder)
        self._rig.on_truth = lambda truth, time: self.send("truth", stamp_at(time), truth)

    def destroy_node(self) -> None:
        self._rig.close()
        super().destroy_node()
