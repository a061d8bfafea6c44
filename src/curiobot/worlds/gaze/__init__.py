"""Scenes round a pan-tilt camera, and their embedded simulator."""
