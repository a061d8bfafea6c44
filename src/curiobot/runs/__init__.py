"""What a run is, without ROS: its plan, its robot, its log and its stored files."""
