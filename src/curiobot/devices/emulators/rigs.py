"""The emulated robot for a scene of either kind."""

import numpy as np

from curiobot.devices.addresses import rovio_login
from curiobot.devices.emulators.head import EmulatedHead
from curiobot.devices.emulators.rovio import EmulatedRovio
from curiobot.devices.settings import EmulatorSettings
from curiobot.worlds.gaze.scene import GazeScene
from curiobot.worlds.pool.scene import PoolScene


def start_rig(
    scene: GazeScene | PoolScene, settings: EmulatorSettings, seed: int, monitor: bool = False
) -> EmulatedHead | EmulatedRovio:
    rng = np.random.default_rng(seed)
    if isinstance(scene, GazeScene):
        return EmulatedHead(scene, settings, rng, monitor=monitor)
    return EmulatedRovio(scene, settings, rng, login=rovio_login())
