"""Nodes for RViz and rqt. They need a full ROS install, and no run waits for them."""
