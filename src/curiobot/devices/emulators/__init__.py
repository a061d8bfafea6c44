"""Devices emulated at their wire protocols, in real time."""
