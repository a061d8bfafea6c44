"""What the nodes of a run share."""
