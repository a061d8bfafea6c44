"""Measuring the settings of a real robot."""
