"""The pan-tilt driver."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import permutations
from typing import Any

from curiobot.core.errors import InputError
from curiobot.core.geometry import Pose
from curiobot.devices.driver import Driver, Fault, LastingFault
from curiobot.devices.heads.dynamixel.bus import Bus
from curiobot.devices.heads.dynamixel.joint import Joint
from curiobot.devices.heads.dynamixel.servo import GARBLED, PINGS_ONLY, Servo, scan
from curiobot.devices.heads.dynamixel.tables import FACTORY_BAUDS
from curiobot.devices.settings import ServoSettings

VITALS = 0.5  # s between looks at one servo's voltage, temperature and torque


def require_port(settings: ServoSettings) -> str:
    if not settings.port:
        raise InputError("set servos.port to the adapter, such as /dev/ttyUSB0")
    return settings.port


def open_bus(settings: ServoSettings) -> Bus:
    return Bus(require_port(settings), settings.timeout)


def find_joints(bus: Bus, settings: ServoSettings, limits: tuple[float, float]) -> list[Joint]:
    """Pan and tilt, checked but untouched. `limits` are radians to either side of zero."""
    axes = {"pan": settings.pan, "tilt": settings.tilt}
    bauds = [settings.baud] if settings.baud else FACTORY_BAUDS
    protocols = [settings.protocol] if settings.protocol else (2, 1)
    found = next(scan(bus, [axis.id for axis in axes.values()], bauds, protocols), None)
    if found is None:
        raise Fault(
            f"no servo with ID {settings.pan.id} or {settings.tilt.id} answers on {bus.path} at "
            f"{' or '.join(map(str, bauds))} baud. Check their power, or let `curiobot doctor` "
            "search for their IDs and baud rate"
        )
    if found.what in (GARBLED, PINGS_ONLY):
        raise Fault(str(found))
    joints = []
    for (name, axis), limit in zip(axes.items(), limits, strict=True):
        try:
            servo = Servo(bus, axis.id)
        except LastingFault:
            raise
        except Fault as fault:
            raise Fault(f"{fault}, and servos.{name}.id (`curiobot doctor` finds IDs)") from None
        if settings.model not in ("", servo.model.name):
            raise LastingFault(
                f"servos.model is {settings.model}, but servo {axis.id} is {servo.model.name}"
            )
        joints.append(Joint(name, servo, axis, limit, math.radians(settings.speed)))
        joints[-1].check_place()
    for joint, other in permutations(joints):
        joint.check_apart_from(other)
    return joints


class PanTilt(Driver):
    """Calls `on_pose`, in its own thread, with each measured pose and its monotonic time."""

    name = "pan-tilt head"

    def __init__(self, settings: ServoSettings, limits: tuple[float, float]) -> None:
        super().__init__(settings.patience)
        self.settings, self.limits = settings, limits
        self.on_pose: Callable[[Pose, float], None] = lambda pose, time: None
        self.newest = Pose(0.0, 0.0), -math.inf
        self._bus: Bus | None = None
        self._joints: list[Joint] = []
        self._target: deque[Pose] = deque(maxlen=1)  # so a slow bus builds no backlog
        self._wake = threading.Event()
        self._rounds = 0
        self._alerts: dict[str, list[str]] = {}

    def aim(self, target: Pose) -> bool:
        """From any thread. Says whether it was taken: it must be finite, and the head working."""
        if taken := all(map(math.isfinite, target)) and self.health.state == "working":
            self._target.append(target)
            self._wake.set()
        return taken

    def connect(self) -> None:
        self._bus = bus = open_bus(self.settings)
        self._joints = find_joints(bus, self.settings, self.limits)
        models = " and ".join(dict.fromkeys(joint.servo.model.name for joint in self._joints))
        self.hardware = f"{models} on {bus.path} at {bus.baud} baud, protocol {bus.protocol}"
        for joint in self._joints:
            joint.clear_shutdown(new_run=self.health.state == "starting")
            joint.engage()
        self._target.clear()  # what was asked before a fault is out of date
        self._due = self._vitals_due = time.monotonic()

    def work(self) -> None:
        self._wake.wait(max(0.0, self._due - time.monotonic()))
        self._wake.clear()
        if self._target:
            for joint, angle in zip(self._joints, self._target.pop(), strict=True):
                joint.aim(angle)
        before = time.monotonic()
        pose = Pose(*(joint.angle() for joint in self._joints))
        after = time.monotonic()
        self._due = before + 1 / self.settings.rate
        if after > self._vitals_due or any(self._newly_alarmed(j) for j in self._joints):
            self._vitals_due = after + VITALS
            self._look_at_vitals()
        self.newest = pose, (before + after) / 2
        self.working()
        self.on_pose(*self.newest)

    def _newly_alarmed(self, joint: Joint) -> bool:
        return bool(joint.servo.alarm) and not self._alerts.get(joint.name)

    def _look_at_vitals(self) -> None:
        """One servo at a time, unless alarmed, to keep the break in the readings short."""
        assert self._bus is not None
        self._rounds += 1
        readings: dict[str, Any] = {"failed exchanges": self._bus.lost}
        for number, joint in enumerate(self._joints):
            if joint.servo.alarm or self._rounds % 2 == number:
                volts, heat, self._alerts[joint.name] = joint.vitals()
                readings |= {f"{joint.name} volts": volts, f"{joint.name} °C": heat}
        self.readings = {**self.readings, **readings}
        narrowed = [
            f"{joint.label} cannot reach its limit: its own range is smaller"
            for joint in self._joints
            if joint.narrowed
        ]
        self.warnings = (*narrowed, *(text for texts in self._alerts.values() for text in texts))

    def disconnect(self) -> None:
        ending = self.closing.is_set() or self.health.state == "failed"
        for joint in self._joints:
            with suppress(Fault):  # it then ends its last move, which is inside the limits
                if joint.engaged:
                    joint.stop()
                if joint.engaged and ending and self.settings.on_exit == "release":
                    joint.release()
        if self._bus is not None:
            self._bus.close()
        self._bus, self._joints = None, []
