"""Webcams, network cameras and video files."""
