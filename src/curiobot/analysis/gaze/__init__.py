"""What a gaze run's log shows."""
