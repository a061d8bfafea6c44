"""The simulators' nodes."""
