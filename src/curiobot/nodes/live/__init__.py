"""The ends of a run on a robot that does not wait."""
