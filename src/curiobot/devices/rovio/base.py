"""The driver of the Rovio's wheels, head and battery."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from curiobot.devices.driver import Driver, Fault
from curiobot.devices.rovio.client import RESOLUTIONS, Drive, Rovio, RovioStatus
from curiobot.devices.rovio.motion import REPEAT, Bursts, Velocity
from curiobot.devices.rovio.reckoning import Reckoning
from curiobot.devices.settings import RovioSettings

POLL = 1.0  # s between status reports
HEAD_TIME = 1.25  # s
DRIVEN = "the Rovio is being driven through cmd_vel"


class RovioBase(Driver):
    """Calls `on_report`, in its own thread, with each status report, and `on_turned` likewise
    when a turn is over. A turn that a fault interrupts is given up in silence."""

    name = "Rovio"

    def __init__(self, settings: RovioSettings) -> None:
        super().__init__(settings.patience)
        self.settings, self._rovio = settings, Rovio(settings)
        self.hardware = f"Rovio at {self._rovio.web.origin}"
        self.on_report: Callable[[RovioStatus], None] = lambda report: None
        self.on_turned: Callable[[], None] = lambda: None
        self.turning = False  # from `turn` until that turn is over or given up
        self.reckoning = Reckoning()
        self._wake = threading.Event()
        self._wish = Velocity(), -math.inf  # and when it lapses
        self._turns: deque[tuple[int, ...]] = deque(maxlen=1)
        self._bursts = Bursts()
        self._moving = False  # or it may be, since a request can fail after it was obeyed
        self._burst_due = self._poll_due = 0.0
        self._battery: deque[int] = deque(maxlen=5)
        self._flat = False

    def drive(self, velocity: Velocity) -> None:
        """From any thread. It lapses unless repeated. NaN or infinity is a stop."""
        usable = all(map(math.isfinite, velocity)) and any(velocity)
        lapses = time.monotonic() + self.settings.command_timeout
        self._wish = (velocity, lapses) if usable else (Velocity(), -math.inf)
        self._wake.set()

    def turn(self, *units: int) -> None:
        """From any thread: a turn, in one or more parts, by the firmware's measure, which Wi-Fi
        delays cannot alter."""
        if self.health.state == "working":
            self.turning = True
            self._turns.append(units)
            self._wake.set()

    def connect(self) -> None:
        report, settings = self._rovio.report(), self.settings
        if not report.state:  # in case a turn that timed out was obeyed after all
            self._stop()
        if settings.resolution not in ("keep", RESOLUTIONS[report.resolution % 4]):
            self._rovio.set_resolution(settings.resolution)
        if settings.head not in ("keep", report.head):
            self._rovio.drive(Drive[f"HEAD_{settings.head.upper()}"])
            self.closing.wait(HEAD_TIME)
        self._drop_turn()
        self._poll()

    def work(self) -> None:
        self._wake.clear()
        now, (velocity, lapses) = time.monotonic(), self._wish
        if self._turns:
            self._turn(self._turns.pop())
        elif now < lapses:
            self.waiting(DRIVEN)
            if now >= self._burst_due:
                self._burst_due = now + REPEAT
                self._burst(velocity)
            self._wake.wait(min(self._burst_due, lapses) - time.monotonic())
        elif self._moving:
            self._stop()
        elif now < self._poll_due:
            self._wake.wait(min(self._poll_due - now, REPEAT))
        if not self._moving and time.monotonic() >= self._poll_due:  # motors pull the reading down
            self._poll()

    def disconnect(self) -> None:
        with suppress(Fault):
            if self._moving:
                self._stop()
        self._drop_turn()
        self._rovio.web.close()

    def _burst(self, velocity: Velocity) -> None:
        if burst := self._bursts.next(velocity):
            self._moving = True
            self._rovio.drive(*burst)
            self.reckoning.burst(burst)
        elif self._moving:
            self._stop()

    def _turn(self, parts: tuple[int, ...]) -> None:
        working = self.health.state == "working"
        for units in filter(None, parts if working else ()):
            self._moving = True
            self._rovio.turn(units, self.settings.turn_speed)
            self.reckoning.turn(units, self.settings)
            if self.closing.wait(abs(units) * self.settings.turn_time):
                break
            self._moving = False
        self.turning = False
        if working:
            self.on_turned()

    def _drop_turn(self) -> None:
        self._turns.clear()
        self.turning = False

    def _stop(self) -> None:
        self._rovio.drive(Drive.STOP)
        self._moving, self._poll_due = False, 0.0

    def _poll(self) -> None:
        report, settings = self._rovio.report(), self.settings
        self._poll_due = time.monotonic() + POLL
        self.readings = report._asdict()
        self.warnings = tuple(self._doubts(report))
        if report.battery > 1:  # the firmware sometimes gives 0 or 1
            self._battery.append(report.battery)
            self.on_report(report)
            # Low by the highest of five readings, as the robot's own warning light is.
            self._flat |= max(self._battery) <= settings.battery_low
            self._flat &= report.battery < settings.battery_charged
        if report.docked:
            self.waiting("the Rovio is on its dock: put it in the arena when it is charged")
        elif self._flat:
            self.waiting("the Rovio's battery is low: charge it, and put it back in the arena")
        elif report.state:
            self.waiting("the Rovio is busy homing or following a path")
        else:
            self.working()

    def _doubts(self, report: RovioStatus) -> list[str]:
        settings = self.settings
        doubts = {
            "the Wi-Fi signal is weak": report.weak_wifi,
            f"the head is not {settings.head}": settings.head not in ("keep", report.head),
            f"the resolution is not {settings.resolution}: that needs an administrator's login": (
                settings.resolution not in ("keep", RESOLUTIONS[report.resolution % 4])
            ),
        }
        return [doubt for doubt, holds in doubts.items() if holds]
