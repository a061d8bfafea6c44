"""Between the core's values and ROS messages."""
