"""Pan-tilt heads."""
