"""Writing recordings, and reading ours and other people's. It needs no ROS."""
