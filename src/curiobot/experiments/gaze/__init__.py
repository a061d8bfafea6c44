"""The studies of the gaze stack."""
