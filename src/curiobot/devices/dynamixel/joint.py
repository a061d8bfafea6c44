"""One axis of the head: angles in radians, inside limits, at a capped speed."""

import math
import time
from contextlib import suppress

from curiobot.devices.driver import Fault, LastingFault
from curiobot.devices.dynamixel.bus import Refused
from curiobot.devices.dynamixel.servo import Servo
from curiobot.devices.dynamixel.tables import REBOOT, TIMED_PROFILE, VOLTAGE
from curiobot.devices.settings import Axis

CREEP = math.radians(20)  # rad/s, to come in from beyond a limit
ASTRAY = math.radians(45)  # further beyond a limit than this, the zero is taken to be wrong
WARM = 60  # °C
BOOT = 0.5  # s


class Joint:
    """Building one checks the servo, and writes nothing to it."""

    def __init__(self, name: str, servo: Servo, axis: Axis, limit: float, speed: float) -> None:
        self.name, self.servo, self.speed = name, servo, speed
        self.label = f"the {name} servo (ID {servo.id})"
        model = servo.model
        self._per_tick = -model.tick if axis.reversed else model.tick
        self._zero = model.steps / 2 + math.radians(axis.zero) / model.tick
        self._offset = servo.get("homing_offset")

        lowest, highest = servo["lowest"], servo["highest"]
        if lowest >= highest or ("mode" in servo and servo["mode"] != model.position_mode):
            raise self._unfit("is not in position (joint) mode, and could spin without end")
        if servo.get("drive_mode") & TIMED_PROFILE:
            raise self._unfit("has a time-based profile in its Drive Mode, which has no speed cap")
        if not lowest <= self._zero <= min(highest, model.steps - 1):
            raise LastingFault(f"servos.{name}.zero lies outside the range of {self.label}")
        reach = max(limit / model.tick, 0.5)
        self.lowest = max(math.ceil(self._zero - reach), lowest)
        self.highest = min(math.floor(self._zero + reach), highest, model.steps - 1)
        self.narrowed = self.highest - self.lowest < 2 * reach - 2
        self._goal: int | None = None

    def _unfit(self, why: str) -> LastingFault:
        return LastingFault(f"{self.label} {why}. Change that with DYNAMIXEL Wizard")

    def position(self) -> int:
        ticks, steps = self.servo["position"], self.servo.model.steps
        if "homing_offset" in self.servo:  # with its torque off it counts whole turns too
            return (ticks - self._offset) % steps + self._offset
        if ticks >= steps:
            raise Fault(f"{self.label} reads position {ticks}, which it cannot have")
        return ticks

    def angle(self) -> float:
        return (self.position() - self._zero) * self._per_tick

    def within(self, ticks: float) -> int:
        return round(min(max(ticks, self.lowest), self.highest))

    def aim(self, angle: float) -> None:
        self._go(self.within(self._zero + angle / self._per_tick), self.speed)

    def _go(self, goal: int, speed: float) -> None:
        """The speed goes with every goal: a servo that lost power has forgotten it, 0 means flat
        out, and on some models a goal switches the torque on."""
        units = max(1, math.floor(speed / self.servo.model.speed_unit))
        self.servo.write(goal=goal, speed=units)
        self._goal = goal

    def check_place(self) -> None:
        position = self.position()
        if abs(position - self.within(position)) * self.servo.model.tick > ASTRAY:
            raise LastingFault(
                f"{self.label} stands at {math.degrees(self.angle()):.0f}°, far beyond its limit. "
                f"Point the camera ahead by hand, or correct servos.{self.name}.zero"
            )

    def clear_shutdown(self) -> None:
        """Starting a run is the user's word that what tripped the servo has been put right."""
        if (heat := self.servo["temperature"]) > WARM and self._shutdown():
            raise LastingFault(f"{self.label} shut down and is at {heat} °C: let it cool")
        if self._shutdown() and self.servo.model.protocol == 2:
            self.servo.bus.tell(self.servo.id, REBOOT)
            time.sleep(BOOT)
        elif "torque_limit" in self.servo and self.servo["torque_limit"] == 0:
            self.stop()  # or it would spring to the goal that it failed to reach
            self.servo.write(torque_limit=self.servo["max_torque"])

    def engage(self) -> None:
        """Torque on, with the goal where the servo stands, so that nothing jumps."""
        self.position()  # for the alarms in its reply
        self._check_alarms()
        with suppress(Refused):  # old firmware has no watchdog
            if self.servo.get("watchdog"):
                self.servo.write(watchdog=0)  # once tripped, it refuses every goal
        self.stop()
        self.servo.write(torque=1)
        self.stop()  # some firmware resets the goal as the torque comes on

    def stop(self) -> None:
        self._go(self.within(self.position()), min(CREEP, self.speed))

    def release(self) -> None:
        self.servo.write(torque=0)

    @property
    def engaged(self) -> bool:
        return self._goal is not None

    def vitals(self) -> tuple[float, int, list[str]]:
        """Volts, °C and warnings. Raises if the servo has shut down or restarted."""
        volts, heat = self.servo["voltage"] / 10, self.servo["temperature"]
        warnings = [f"{self.label} reports {alarm}" for alarm in self._check_alarms()]
        if not self.servo["torque"]:
            raise Fault(f"{self.label} lost its torque, as after a dip in its power supply")
        if heat > WARM:
            warnings.append(f"{self.label} is at {heat} °C")
        return volts, heat, warnings

    def _shutdown(self) -> list[str]:
        return [alarm for alarm in self.servo.alarms() if alarm != VOLTAGE]

    def _check_alarms(self) -> list[str]:
        if causes := self._shutdown():
            raise LastingFault(
                f"{self.label} shut down from {' and '.join(causes)}. Free the head, let it cool, "
                "and resume the run"
            )
        return self.servo.alarms()
