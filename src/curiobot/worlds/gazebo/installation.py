"""Where Gazebo is, and the environment that it runs in."""

import os
from pathlib import Path
from typing import NamedTuple

from curiobot.core.errors import RunError

VARIABLE = "CURIOBOT_GAZEBO"
SYSTEM = Path("/usr")
HOW_TO_GET = (
    "Run `make gazebo` in curiobot's folder, which installs it from conda-forge, or install Gazebo "
    "Harmonic's own gz-harmonic and python3-gz-sim8 packages (the Harmonic inside ROS 2 Jazzy has "
    "no Python bindings). See docs/gazebo.md"
)
# What ROS, its wheels or another Gazebo may have set, and this one must not load.
_FOREIGN = ("PYTHON", "LD_LIBRARY_PATH", "_ROS_WHEELS", "OGRE", "QT_PLUGIN", "QT_QPA_PLATFORM_PL")


class Installation(NamedTuple):
    prefix: Path

    @property
    def python(self) -> Path:
        return self.prefix / "bin" / "python3"

    def is_complete(self) -> bool:
        bindings = self.prefix.glob("lib/python3*/*-packages/gz/sim*")
        return self.python.exists() and any(bindings)

    def environment(self, name: str) -> dict[str, str]:
        """Discovery stays on loopback, in a partition `name`, unless the user says otherwise."""
        own = {"GZ_IP": "127.0.0.1", "GZ_PARTITION": name}
        if (ogre := self.prefix / "lib" / "OGRE-Next").is_dir():  # as `conda activate` sets it
            own["OGRE2_RESOURCE_PATH"] = str(ogre)
        return own | {
            key: value
            for key, value in os.environ.items()
            if not (key.startswith(_FOREIGN) or (key.startswith("GZ_") and key.endswith("_PATH")))
        }


def default_prefix() -> Path:
    """Where `make gazebo` installs it."""
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    return Path(data, "curiobot", "gazebo")


def find_gazebo() -> Installation:
    """The one that CURIOBOT_GAZEBO names, or else that of `make gazebo`, or else the system's."""
    named = os.environ.get(VARIABLE)
    prefixes = [Path(named).expanduser().absolute()] if named else [default_prefix(), SYSTEM]
    for installation in map(Installation, prefixes):
        if installation.is_complete():
            return installation
    where = " or ".join(map(str, prefixes)) + (f", which {VARIABLE} names" if named else "")
    raise RunError(f"there is no Gazebo with Python bindings in {where}. {HOW_TO_GET}")
