"""The `lit` section of a scene, which Gazebo alone shows. The embedded worlds stay flat."""

import math

from curiobot.core.settings import Settings, setting


class Lit(Settings):
    sun_bearing: float = setting(
        150.0, "Where the sun stands, left of straight ahead", unit="deg", ge=-360, le=360
    )
    sun_elevation: float = setting(30.0, "Its height above the horizon", unit="deg", ge=0, le=90)
    sun: float = setting(
        1.0, "Its strength; 1 shows a surface facing it in full colour", ge=0, le=9
    )
    ambient: float = setting(0.3, "Light that reaches into shadows, likewise", ge=0, le=0.31)
    texture: float = setting(0.4, "How far a surface's texture darkens its colour", ge=0, le=1)

    @property
    def rays(self) -> tuple[float, float, float]:
        """The direction in which sunlight travels."""
        bearing, elevation = math.radians(self.sun_bearing), math.radians(self.sun_elevation)
        level = math.cos(elevation)
        return -level * math.cos(bearing), -level * math.sin(bearing), -math.sin(elevation)


class LitPool(Lit):
    noise: float = setting(3.0, "SD of the camera's noise", unit="of 255", ge=0, le=100)
