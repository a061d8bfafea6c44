"""A node's pause of the run, which ends the run if it lasts too long."""

from curiobot.nodes.base.link import SupervisorLink
from curiobot.nodes.base.protocol import TICK

PATIENCE = 3.0  # s for which a node waits for the robot before it says why


class Pause:
    def __init__(self, link: SupervisorLink) -> None:
        self._link, self.cause = link, ""
        # Counted in ticks, so that a suspended process does not time out on waking.
        self._lasted = 0.0

    def tick(self, reason: str, longest: float) -> None:
        """With no `reason` the run goes on. What follows its first colon may change unannounced."""
        if not reason:
            self.cause, self._lasted = "", 0.0
            self._link.release()
            return
        if (cause := reason.partition(":")[0]) != self.cause:
            self.cause = cause
            self._link.hold(reason)
        self._lasted += TICK
        if self._lasted > longest:
            self._link.fail(reason)
