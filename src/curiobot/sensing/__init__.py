"""The one way in for sensor data, live or recorded. It imports no ROS."""
