"""The ROS 2 graph: thin rclpy nodes that follow a stack's wiring table, one topic to a signal."""
