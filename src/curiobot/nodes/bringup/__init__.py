"""Describing a run's graph, and starting it."""
