"""Giving a servo another ID. All leave the factory as 1, so one of a new pair needs it."""

import time
from contextlib import closing

from curiobot.devices.driver import Fault
from curiobot.devices.heads.dynamixel.head import open_bus
from curiobot.devices.heads.dynamixel.servo import GARBLED, Servo, scan
from curiobot.devices.heads.dynamixel.tables import BAUDS
from curiobot.devices.settings import ServoSettings

STORING = 0.1  # s for the EEPROM


def renumber(settings: ServoSettings, old: int, new: int) -> str:
    with closing(open_bus(settings)) as bus:
        found = next(scan(bus, [old], [settings.baud] if settings.baud else BAUDS), None)
        if found is None:
            raise Fault(f"no servo with ID {old} answers on {bus.path}: check its power")
        if found.what == GARBLED:
            raise Fault(f"more than one servo seems to have ID {old}: connect only one")
        if next(scan(bus, [new], [found.baud], [found.protocol]), None):
            raise Fault(f"a servo on this bus already has ID {new}")
        servo = Servo(bus, old)
        servo.write(torque=0)  # the X series locks its EEPROM otherwise
        bus.write(old, servo.model.table["id"].address, bytes([new]), answered=False)
        time.sleep(STORING)
        return f"The {Servo(bus, new).model.name} that had ID {old} now has ID {new}."
