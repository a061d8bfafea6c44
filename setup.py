"""What ament_python needs beyond pyproject.toml."""

from pathlib import Path

from setuptools import setup


def share(folder: str, pattern: str) -> tuple[str, list[str]]:
    return f"share/curiobot/{folder}", sorted(str(path) for path in Path(folder).glob(pattern))


setup(
    python_requires=">=3.10",
    # Here, because `colcon build --symlink-install` runs this file without pyproject.toml.
    entry_points={
        "console_scripts": [
            "curiobot = curiobot.cli:main",
            "curiobot-describe = curiobot.nodes.bringup.launch_answer:main",
            "curiobot-node = curiobot.nodes.bringup.main:main",
        ]
    },
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/curiobot"]),
        ("share/curiobot", ["package.xml"]),
        share("launch", "*.launch.py"),
        share("config", "*.yaml"),
        share("config/scenes", "*.yaml"),
        share("config/urdf", "*.urdf"),
        share("config/rviz", "*.rviz"),
    ],
)
