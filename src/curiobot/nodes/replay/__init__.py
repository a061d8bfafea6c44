"""The nodes that record a run, and play a recording."""
