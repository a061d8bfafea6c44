"""The Gazebo of `make gazebo`, laid out as ROS lays out its own."""

import sys

import pytest

from benchmarks.gazebo import wrong_frames
from curiobot.core.errors import RunError
from curiobot.worlds.gazebo import installation

PACKAGES = {
    "gz_sim_vendor": ["gz/sim*", "gz/common*"],
    "gz_math_vendor": ["gz/math*"],
    "gz_msgs_vendor": ["gz/msgs*", "google"],  # protobuf, which apt gives ROS's Python
    "gz_transport_vendor": ["gz/transport*"],
    "sdformat_vendor": ["sdformat*"],
}


def test_the_gazebo_that_comes_with_ros_is_found_and_draws(gazebo, tmp_path, monkeypatch):
    bindings = gazebo.prefix / "lib/python{}.{}/site-packages".format(*sys.version_info)
    if not bindings.is_dir():
        pytest.skip("needs a Gazebo from conda for this version of Python")
    sourced = gazebo.environment("unused") | {
        "AMENT_PREFIX_PATH": f"{tmp_path}/workspace:{tmp_path}/jazzy",
        "LD_LIBRARY_PATH": str(gazebo.prefix / "lib"),
        "XDG_DATA_HOME": str(tmp_path),
    }
    for name in sourced.keys() - {"GZ_PARTITION"}:
        monkeypatch.setenv(name, sourced[name])
    monkeypatch.delenv("CURIOBOT_GAZEBO", raising=False)
    monkeypatch.setattr(installation, "SYSTEM", tmp_path)

    (tmp_path / "jazzy/opt/gz_sim_vendor/lib").mkdir(parents=True)
    with pytest.raises(RunError, match=r"ros-jazzy-gz-sim-vendor 0\.0\.13 or later"):
        installation.find_gazebo()

    for package, patterns in PACKAGES.items():
        modules = tmp_path / "jazzy/opt" / package / "lib/python"
        (modules / "gz").mkdir(parents=True)
        for module in (module for pattern in patterns for module in bindings.glob(pattern)):
            (modules / module.relative_to(bindings)).symlink_to(module)
    assert installation.find_gazebo().prefix == tmp_path / "jazzy"
    assert wrong_frames(10) == 0
