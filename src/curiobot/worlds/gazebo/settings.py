"""How Gazebo is run. What it shows is in the scene file."""

from curiobot.core.settings import Settings, setting

PHYSICS_STEP = 10_000_000  # ns


class GazeboSettings(Settings):
    free_running: bool = setting(
        False, "Gazebo goes on without waiting for the learner, and physics moves the robot"
    )
    gui: bool = setting(False, "Open Gazebo's window")
    frame_rate: float = setting(
        10.0,
        "Free-running: frames in a simulated second, rounded to periods of 10 ms",
        unit="Hz",
        ge=1,
        le=100,
    )
    speed: float = setting(
        1.0, "Free-running: the most simulated seconds in a real one", ge=0.01, le=100
    )
    reuse_frames: bool = setting(True, "Lock-step: a view that has not changed is not drawn again")
    timeout: float = setting(
        20.0, "The run ends if Gazebo takes longer to start or to draw", unit="s", ge=1, le=3600
    )

    @property
    def substeps(self) -> int:
        """Steps of physics in each frame. The window misses colours that change any faster."""
        steps = round(1e9 / self.frame_rate / PHYSICS_STEP) if self.free_running else 1
        return max(steps, 3) if self.gui else steps

    @property
    def frame_period(self) -> int:
        """Gazebo's time from one frame to the next, in nanoseconds."""
        return self.substeps * PHYSICS_STEP
