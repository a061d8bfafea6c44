"""Sorts the messages that reach a node into steps."""

from typing import Any

STRAYS = 8  # stamps kept for which no step has been announced


class Inbox:
    """Messages of the next step may overtake the last ones of this step, so both are kept."""

    def __init__(self) -> None:
        self._signals: dict[int, dict[str, Any]] = {}
        self._steps: list[int] = []

    def announce(self, stamp: int) -> None:
        """There is a step with this stamp."""
        if stamp not in self._steps:
            self._steps.append(stamp)
            self._signals.setdefault(stamp, {})

    def put(self, signal: str, stamp: int, value: Any) -> None:
        self._signals.setdefault(stamp, {}).setdefault(signal, value)
        if len(self._signals) > len(self._steps) + STRAYS:
            del self._signals[next(old for old in self._signals if old not in self._steps)]

    @property
    def stamp(self) -> int:
        """Of the oldest unfinished step."""
        return self._steps[0]

    @property
    def signals(self) -> dict[str, Any]:
        """What has come of that step; nothing, if there is none."""
        return self._signals[self._steps[0]] if self._steps else {}

    def finish(self) -> None:
        del self._signals[self._steps.pop(0)]
