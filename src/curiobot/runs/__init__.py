"""Runs without ROS, and all that a run leaves behind: folders, metrics, reports and studies."""
