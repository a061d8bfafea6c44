"""What is particular to runs of the gaze stack."""
