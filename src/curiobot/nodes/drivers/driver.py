"""What the drivers' nodes share: a device's health as pauses of the run, and as diagnostics."""

import json
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.context import Context

from curiobot.core.clock import nanoseconds
from curiobot.core.settings import configure
from curiobot.devices.driver import Driver, Health
from curiobot.nodes.base.protocol import LATCHED, RELIABLE
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.conversions.messages import header
from curiobot.nodes.graph import Graph
from curiobot.runs.robots import EMULATOR
from curiobot.runs.settings import RunSettings

DATA_SHEET = "emulator/data_sheet"  # KeyValue: the run's ID, and the drivers' settings as JSON
DIAGNOSTICS = 1.0  # s between reports, as REP 107 has it


def stamp_at(moment: float) -> int:
    """A `time.monotonic()` as a stamp. Devices live on the wall clock."""
    return time.time_ns() - nanoseconds(time.monotonic() - moment)


class DriverNode(RunNode):
    """In an emulated run it uses the emulator's addresses, whatever the settings name."""

    def __init__(
        self,
        name: str,
        graph: Graph,
        context: Context,
        sections: tuple[str, ...],
        own: tuple[str, ...] = (),
    ) -> None:
        super().__init__(name, graph, context, sections, own)
        self.driver: Any = None
        self._run = None if EMULATOR in self.roles else self.plan.run
        self._faults, self._report_due = 0, 0.0
        self._said: tuple[str, ...] = ()
        self._health = Health("starting")
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", RELIABLE)
        if self._run is None:
            self.create_subscription(KeyValue, DATA_SHEET, self.guarded(self._on_sheet), LATCHED)

    def build(self, run: RunSettings) -> Driver:
        """Its driver, not yet started."""
        raise NotImplementedError

    def hold(self, reason: str) -> None:
        self.link.hold(reason)

    def working(self) -> None:
        """Called at each tick at which the device works, before the run is released."""

    def _on_sheet(self, message: KeyValue) -> None:
        if message.key == self.graph.run_id:
            values = self.plan.run.model_dump(), json.loads(message.value)
            self._run = configure(RunSettings, *values)

    def tick(self) -> None:
        super().tick()
        if (
            self.driver is None
            and self.link.folder
            and self._run is not None
            and not self.link.failed
        ):
            self.driver = self.build(self._run)
            self.driver.start()
        if self.driver is None:
            self.hold("")
            return
        health = self.driver.health
        if health.state == "failed":
            self.fail(health.reason)
        elif health.state == "starting":
            self.hold("")
        elif health.state == "waiting" or health.faults != self._faults:  # or it was, just now
            self.hold(health.reason or f"the {self.driver.name} had a brief fault")
        else:
            self.working()
            self.link.release()
        self._faults = health.faults
        self._tell(health)

    def _tell(self, health: Health) -> None:
        warnings = self.driver.warnings
        for warning in warnings:
            if warning not in self._said:
                self.get_logger().warning(warning)
        if health != self._health or time.monotonic() >= self._report_due:
            self._report_due = time.monotonic() + DIAGNOSTICS
            self._diagnostics.publish(self._report(health, warnings))
        self._said, self._health = warnings, health

    def _report(self, health: Health, warnings: tuple[str, ...]) -> DiagnosticArray:
        level = DiagnosticStatus.WARN if warnings else DiagnosticStatus.OK
        if health.state != "working":
            level = DiagnosticStatus.ERROR if health.broken else DiagnosticStatus.WARN
        readings = {**self.driver.readings, "faults": health.faults}
        status = DiagnosticStatus(
            level=level,
            name=f"{self.get_fully_qualified_name()}: {self.driver.name}",
            message=health.reason or "; ".join(warnings) or health.state,
            hardware_id=self.driver.hardware,
            values=[KeyValue(key=key, value=str(value)) for key, value in readings.items()],
        )
        return DiagnosticArray(header=header(time.time_ns(), ""), status=[status])

    def destroy_node(self) -> None:
        if self.driver is not None:
            self.driver.close()
        super().destroy_node()
