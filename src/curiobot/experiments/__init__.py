"""Studies and sweeps: many runs, and what they add up to."""
