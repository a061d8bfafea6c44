"""Checked exchanges with servos. The SDK frames the packets; its reading helpers are not used,
since they give 0, checksum bytes or an IndexError for a failed read."""

import errno
import fcntl
import os
import select
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from dynamixel_sdk import COMM_RX_TIMEOUT, COMM_SUCCESS, PacketHandler, PortHandler

from curiobot.devices.driver import Fault
from curiobot.devices.heads.dynamixel.tables import ALERT, PING, READ, WRITE, Register

ATTEMPTS = 3
QUIET = 0.02  # s of silence after which no late reply is expected; adapters hold one for 0.016

_REFUSALS = {
    1: {0x02: "an angle limit", 0x08: "a range", 0x10: "a checksum", 0x40: "an instruction"},
    2: {1: "an internal", 2: "an instruction", 3: "a checksum", 4: "a range", 5: "a length"}
    | {6: "a limit", 7: "an access"},
}
_PORT_ADVICE = {
    errno.ENOENT: "it does not exist. Plug the adapter in, or correct servos.port",
    errno.EACCES: "no permission. Join the group dialout, and log in again",
    errno.EWOULDBLOCK: "another program is using it",
}


class NoReply(Fault):
    def __init__(self, id: int, garbled: bool) -> None:
        what = "sends corrupt replies" if garbled else "does not answer"
        super().__init__(f"servo {id} {what}: check its power and cable")
        self.garbled = garbled


class Refused(Fault):
    """The servo answered with an error."""


class Status(NamedTuple):
    data: bytes
    alarm: int  # the bits of the error byte that are about the servo, and not the request


class _Port(PortHandler):
    """Sleeps where the SDK spins, keeps steady time, and drops an adapter's echo."""

    patience = 0.0  # s
    dropped_echo = False  # in this exchange
    _echo = _held = b""

    def getCurrentTime(self) -> float:
        return time.monotonic() * 1000

    def setPacketTimeout(self, packet_length: int) -> None:
        on_the_wire = self.tx_time_per_byte * (packet_length + len(self._echo))
        self.setPacketTimeoutMillis(on_the_wire + 1000 * self.patience)

    def isPacketTimeout(self) -> bool:
        """Not while a reply waits to be read, as after this process was held up."""
        late = self.getTimeSinceStart() - self.packet_timeout
        return late > 0 and (late > 500 or not (self._held or self.ser.in_waiting))

    def writePort(self, packet: list[int]) -> int:
        self._echo, self._held, self.dropped_echo = bytes(packet), b"", False
        return int(super().writePort(packet))

    def readPort(self, length: int) -> bytes:
        if self._echo or len(self._held) < length:
            select.select([self.ser], [], [], 0.005)
            self._held += self.ser.read(4096)
        if self._held.startswith(self._echo):
            self.dropped_echo |= bool(self._echo)
            self._echo, self._held = b"", self._held[len(self._echo) :]
        elif self._echo.startswith(self._held):
            return b""
        data, self._echo, self._held = self._held[:length], b"", self._held[length:]
        return data


class Bus:
    def __init__(self, path: str, timeout: float) -> None:
        self.path, self.protocol = path, 2
        self.lost = 0  # exchanges that failed
        self.echoes = False  # whether the adapter is known to
        # In protocol 1, a ping's reply with only the voltage error has the very bytes of the ping.
        # This says that they were heard once, and may have been either.
        self.echo_in_doubt = False
        self._port = _Port(path)
        self._port.patience = timeout
        try:
            # Locked first, since opening it as a port changes the baud rate under its user.
            self._lock = open(path, "rb", 0, opener=_without_waiting)  # noqa: SIM115
        except OSError as error:
            raise self._unusable(error) from None
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._port.openPort()
        except (OSError, termios.error) as error:
            self.close()
            raise self._unusable(error) from None
        with suppress(ValueError):  # only real adapters have the 16 ms timer that this shortens
            self._port.ser.set_low_latency_mode(True)

    def _unusable(self, error: Exception) -> Fault:
        advice = _PORT_ADVICE.get(getattr(error, "errno", 0), "it is not a serial port")
        return Fault(f"cannot open {self.path}: {advice}")

    @property
    def baud(self) -> int:
        return int(self._port.baudrate)

    def tune(self, baud: int, protocol: int) -> None:
        self.protocol = protocol
        with self._in_use():
            if baud != self.baud:
                self._port.setBaudRate(baud)

    def close(self) -> None:
        with suppress(OSError, termios.error):
            if self._port.is_open:
                self._port.closePort()
        self._lock.close()

    def read(self, id: int, register: Register, attempts: int = ATTEMPTS) -> Status:
        where = self._word(register.address) + self._word(register.size)
        return self.ask(id, READ, where, register.size, attempts)

    def write(self, id: int, address: int, data: bytes, answered: bool = True) -> None:
        if answered:
            self.ask(id, WRITE, self._word(address) + data)
        else:
            self.tell(id, WRITE, self._word(address) + data)

    def tell(self, id: int, instruction: int, parameters: bytes = b"") -> None:
        """Send what may get no reply."""
        with self._in_use():
            packet = self._packet(id, instruction, parameters)
            PacketHandler(self.protocol).txPacket(self._port, packet)
            self._drain()

    def ask(
        self,
        id: int,
        instruction: int,
        parameters: bytes = b"",
        size: int = 0,
        attempts: int = ATTEMPTS,
    ) -> Status:
        """Send what is safe to repeat, until a reply comes with `size` bytes of data."""
        fault: Fault = NoReply(id, False)
        for attempt in range(attempts):
            with self._in_use():
                packet = self._packet(id, instruction, parameters)
                reply, result, error = PacketHandler(self.protocol).txRxPacket(self._port, packet)
                if attempts > 1 and (attempt or result != COMM_SUCCESS):
                    self._drain()  # or a late reply would pass for the next request's
            self._note_echo((self.protocol, instruction, result) == (1, PING, COMM_RX_TIMEOUT))
            if result != COMM_SUCCESS:
                fault = NoReply(id, result != COMM_RX_TIMEOUT)
            elif refusal := self._refusal(error):
                fault = Refused(f"servo {id} refused a request with {refusal} error")
            elif len(data := self._data(reply)) != size:
                fault = NoReply(id, True)
            else:
                return Status(data, error & (0x25 if self.protocol == 1 else ALERT))
            self.lost += 1
        raise fault

    def _note_echo(self, unanswered_ping: bool) -> None:
        self.echoes |= self._port.dropped_echo and not unanswered_ping
        self.echo_in_doubt = self._port.dropped_echo and not self.echoes

    def _word(self, value: int) -> bytes:
        return value.to_bytes(self.protocol, "little")

    def _packet(self, id: int, instruction: int, parameters: bytes) -> list[int]:
        """With room for the header and checksum, which the SDK fills in."""
        check = [0] * self.protocol
        length = self._word(1 + len(parameters) + len(check))
        return [*check, *check, id, *length, instruction, *parameters, *check]

    def _data(self, reply: list[int]) -> bytes:
        if self.protocol == 1:
            return bytes(reply[5 : 3 + reply[3]])
        return bytes(reply[9 : 5 + reply[5] + 256 * reply[6]])

    def _refusal(self, error: int) -> str | None:
        names = _REFUSALS[self.protocol]
        if self.protocol == 1:
            return next((name for bit, name in names.items() if error & bit), None)
        return names.get(error & ~ALERT, "an unknown") if error & ~ALERT else None

    def _drain(self) -> None:
        for _ in range(20):
            if not select.select([self._port.ser], [], [], QUIET)[0]:
                return
            self._port.ser.read(4096)

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error):
            raise Fault(f"{self.path} has gone: plug the adapter back in") from None
        finally:
            self._port.is_using = False  # an exception, Ctrl-C too, would leave it set for good


def _without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOCTTY | os.O_NONBLOCK)
