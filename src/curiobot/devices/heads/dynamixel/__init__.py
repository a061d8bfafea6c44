"""A pan-tilt head of two Dynamixel servos."""
