"""Scene files and the embedded simulators that show them."""
