"""Where Gazebo is, and the environment that it runs in."""

import os
import sys
from pathlib import Path

from curiobot.core.errors import RunError

VARIABLE = "CURIOBOT_GAZEBO"
SYSTEM = Path("/usr")
HOW_TO_GET = (
    "Run `make gazebo` in curiobot's folder, which installs it from conda-forge. Or, with ROS 2 "
    "Jazzy, install ros-jazzy-gz-sim-vendor 0.0.13 or later (earlier ones have no bindings) and "
    "source ROS again. See docs/how-to/gazebo.md"
)
# What ROS, its wheels or another Gazebo may have set, and this one must not load.
_FOREIGN = ("PYTHON", "LD_LIBRARY_PATH", "_ROS_WHEELS", "OGRE", "QT_PLUGIN", "QT_QPA_PLATFORM_PL")


class Installation:
    """A prefix with a Python of its own, such as a conda environment or /usr."""

    def __init__(self, prefix: Path) -> None:
        self.prefix, self.python, self.gz = prefix, prefix / "bin/python3", prefix / "bin/gz"
        self.modules: list[Path] = []  # folders of bindings that its Python does not search

    def is_complete(self) -> bool:
        return self.python.exists() and any(self.prefix.glob("lib/python3*/*-packages/gz/sim*"))

    def environment(self, name: str) -> dict[str, str]:
        """Discovery stays on loopback, in a partition `name`, unless the user says otherwise."""
        path = {"PATH": f"{self.gz.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}
        return {"GZ_IP": "127.0.0.1", "GZ_PARTITION": name} | self._inherited() | path

    def _inherited(self) -> dict[str, str]:
        kept = {
            key: value
            for key, value in os.environ.items()
            if not (key.startswith(_FOREIGN) or (key.startswith("GZ_") and key.endswith("_PATH")))
        }
        if (ogre := self.prefix / "lib" / "OGRE-Next").is_dir():  # as `conda activate` sets it
            kept["OGRE2_RESOURCE_PATH"] = str(ogre)
        return kept


class Vendored(Installation):
    """ROS's own Gazebo, which has a prefix for each library and runs in ROS's Python, as we do.

    Sourcing ROS finds its libraries, but puts only some of its bindings on PYTHONPATH.
    """

    def __init__(self, prefix: Path) -> None:
        super().__init__(prefix)
        self.python, self.gz = Path(sys.executable), prefix / "opt/gz_tools_vendor/bin/gz"
        self.modules = sorted(prefix.glob("opt/*_vendor/lib/python"))

    def is_complete(self) -> bool:
        return any(self.prefix.glob("opt/gz_sim_vendor/lib/python/gz/sim*"))

    def _inherited(self) -> dict[str, str]:
        return dict(os.environ)


def find_gazebo() -> Installation:
    """The one that CURIOBOT_GAZEBO names, or else that of `make gazebo`, the system's or ROS's."""
    named = os.environ.get(VARIABLE)
    sourced = map(Path, filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)))
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    usual = [Path(data, "curiobot", "gazebo"), SYSTEM, *sourced]
    prefixes = [Path(named).expanduser().absolute()] if named else usual
    for installation in (kind(prefix) for prefix in prefixes for kind in (Installation, Vendored)):
        if installation.is_complete():
            return installation
    where = f"{prefixes[0]}, which {VARIABLE} names" if named else f"{usual[0]}, {SYSTEM} or ROS"
    raise RunError(f"there is no Gazebo with Python bindings in {where}. {HOW_TO_GET}")
