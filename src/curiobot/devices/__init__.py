"""Webcam, Dynamixel head and Rovio: drivers and emulators, without ROS."""
