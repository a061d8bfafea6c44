"""From a run's log to its summary, figures and report."""
