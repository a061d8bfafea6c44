"""Gazebo as the world: the same scene files and rules, with Gazebo's joints, physics and camera."""
