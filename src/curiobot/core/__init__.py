"""What both stacks stand on: settings, saved state and the wiring of stages."""
