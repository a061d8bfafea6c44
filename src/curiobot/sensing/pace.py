"""Which of a camera's frames become steps, and which of those follow a gap."""


class Pace:
    """One frame each `period` on average, whatever the jitter. All times are in ns."""

    def __init__(self, period: int, max_gap: int) -> None:
        self._period, self._max_gap = period, max_gap
        self.last: int | None = None
        self._due = 0

    def wants(self, time: int) -> bool:
        return self.last is None or not self.last <= time < self._due

    def take(self, time: int, interval: int = 0, awaited: int = 0) -> bool:
        """Says whether the frame is late, for a camera with this usual `interval`.

        None was `awaited` before that time.
        """
        last, self.last = self.last, time
        on_schedule = self._due + self._period if last is not None and time > last else 0
        self._due = max(on_schedule, time + self._period // 2)
        allowed = max(self._max_gap, 1.5 * interval)
        return last is not None and time - max(last + self._period, awaited) > allowed
