"""The supervisor of a replay that is checked against its recording."""

from typing import Any

from rclpy.context import Context

from curiobot.bags.verify import Verification
from curiobot.core.state import State
from curiobot.jobs.direct import Outcome
from curiobot.nodes.graph import Graph
from curiobot.nodes.supervisor.node import SupervisorNode
from curiobot.nodes.supervisor.phases import Ending


class VerifyingSupervisorNode(SupervisorNode):
    """It saves wherever the recorded run did, and ends at the first difference."""

    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context)
        self._verification = Verification(self.plan)

    def _log(self, signals: dict[str, Any]) -> None:
        self._end_if(self._verification.step(signals["expected"], signals))
        self.machine.save_wanted |= self._verification.wants_state
        super()._log(signals)

    def _save(self, state: State) -> None:
        self._end_if(self._verification.state(state))
        super()._save(state)

    def _end_if(self, difference: str | None) -> None:
        if difference:
            self.machine.ending = Ending("failed", difference)

    def outcome(self) -> Outcome:
        verification = self._verification
        verified = self.machine.ending == Ending("finished")
        self.folder.entries |= {"verified": verified, "first_difference": verification.differs_at}
        if verified:
            self.folder.entries["verification"] = verification.sentence()
        return super().outcome()
