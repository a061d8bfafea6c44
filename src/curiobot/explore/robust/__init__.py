"""Our parts, which ask whether the evidence shows a pattern."""
