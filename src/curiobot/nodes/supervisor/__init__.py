"""The node that owns a run."""
