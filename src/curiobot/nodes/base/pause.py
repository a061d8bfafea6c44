"""A node's pause of the run, which ends the run if it lasts too long."""

from curiobot.nodes.base.protocol import TICK
from curiobot.nodes.base.supervised import SupervisedNode

PATIENCE = 3.0  # s for which a node waits for the robot before it says why


class Pause:
    def __init__(self, node: SupervisedNode) -> None:
        self._node, self.cause = node, ""
        # Counted in ticks, so that a suspended process does not time out on waking.
        self._lasted = 0.0

    def tick(self, reason: str, longest: float) -> None:
        """With no `reason` the run goes on. What follows its first colon may change unannounced."""
        if not reason:
            self.cause, self._lasted = "", 0.0
            self._node.release()
            return
        if (cause := reason.partition(":")[0]) != self.cause:
            self.cause = cause
            self._node.hold(reason)
        self._lasted += TICK
        if self._lasted > longest:
            self._node.fail(reason)
