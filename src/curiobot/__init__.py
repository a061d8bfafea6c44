"""Curiosity for ROS 2 robots."""
