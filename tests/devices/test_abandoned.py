"""What the devices do when the process that drives them is stopped or killed."""

import json
import math
import os
import resource
import signal
import subprocess
import sys
import time

import pytest

from curiobot.core.geometry import Pose
from curiobot.devices.heads.pan_tilt import PanTilt
from curiobot.devices.rovio.base import RovioBase
from curiobot.devices.rovio.motion import Velocity
from curiobot.devices.settings import DeviceSettings, RovioSettings

LIMIT = math.radians(30)


@pytest.mark.parametrize("name", ["SIGTSTP", "SIGQUIT", "SIGKILL"])
def test_every_device_comes_to_rest_by_itself(name):
    from tests.devices import rigs  # which the child need not load

    with (
        rigs.servo_bus() as bus,
        rigs.rovio(speed=4, fps=1) as driven,
        rigs.rovio(speed=4, fps=1) as turned,
    ):
        servos = rigs.servo_settings(bus, speed=90).model_dump()
        given = json.dumps([servos, *(rig.data_sheet["rovio.address"] for rig in (driven, turned))])
        child = subprocess.Popen([sys.executable, __file__, given], process_group=0)
        try:
            rigs.until(lambda: bus.angles()[0] > 0 and turned.moving and driven.moving)
            child.send_signal(signal.Signals[name])
            os.waitid(os.P_PID, child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            rigs.until(lambda: not driven.moving and not turned.moving)
            rigs.until(lambda: all(servo.place == servo["goal"] for servo in bus.servos))
        finally:
            child.kill()
            child.wait()
        assert max(map(abs, bus.angles())) <= LIMIT
        assert {command["drive"] for _, command in driven.commands} <= {0, 1, 5}  # which lapse
        assert max(command.get("angle", 0) for _, command in turned.commands) == 30


def drive_flat_out(servos, *addresses):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in signal.SIGTSTP, signal.SIGQUIT:  # a job in the background may ignore them
        signal.signal(number, signal.SIG_DFL)
    bases = [RovioSettings(address=address, timeout=30, turn_time=0.02) for address in addresses]
    with (
        PanTilt(DeviceSettings(servos=servos), (LIMIT, LIMIT)) as head,
        RovioBase(bases[0]) as driven,
        RovioBase(bases[1]) as turned,
    ):
        while True:
            head.aim(Pose(99, -99))
            driven.drive(Velocity(9, 0, 99))
            turned.turn(99)
            time.sleep(0.01)


if __name__ == "__main__":
    drive_flat_out(*json.loads(sys.argv[1]))
