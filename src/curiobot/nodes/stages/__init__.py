"""The nodes of the stages in a wiring table."""
