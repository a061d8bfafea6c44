"""Drivers and image filters as ordinary ROS nodes, with no supervisor."""
