"""What an explore run's log shows."""
