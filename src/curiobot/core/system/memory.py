"""What a process of ours asks of the garbage collector."""

import gc


def collect_rarely() -> None:
    """A full collection walks every imported library, which stops the process for 0.1 s."""
    gc.set_threshold(5000, 10, 100)
