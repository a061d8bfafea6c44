"""The parts of Category-Based Intrinsic Motivation as published, and of its rival, IAC."""
