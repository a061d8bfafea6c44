"""The node that owns the run: it starts each step, logs it, and checkpoints the whole graph."""

from functools import partial
from typing import Any

from rclpy.context import Context
from rclpy.duration import Duration
from std_msgs.msg import String

from curiobot.core.errors import RunError
from curiobot.core.state import State
from curiobot.jobs.direct import OnStep, Outcome
from curiobot.nodes.base import protocol
from curiobot.nodes.base.inbox import Inbox
from curiobot.nodes.base.protocol import NoticeKind, OrderKind, Permit, Snapshot, SnapshotLabel
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.base.sampling import VIEWER, StatusPublisher
from curiobot.nodes.conversions.messages import codec
from curiobot.nodes.graph import GATE, RECORDER, Graph
from curiobot.nodes.supervisor.controls import Controls
from curiobot.nodes.supervisor.namespace_lock import Claimant
from curiobot.nodes.supervisor.phases import Phase, StateMachine
from curiobot.runs.robots import STIMULUS

START_TIMEOUT = 90.0  # s for all nodes to come up
COMPILING = 50  # steps that may take as long as that
STOP_TIMEOUT = 5.0  # s for them to give their state once the run is cut short
LISTEN = 1.0  # s spent listening for another machine's run, in a namespace that it could share


class SupervisorNode(RunNode):
    """It tells its state machine what has happened, and sends what each phase begins with."""

    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, None)
        self.folder = graph.job.open_folder()
        self.progress: OnStep = lambda steps: None
        closers, halt = self.roles.keys() & {RECORDER, VIEWER}, partial(self._order, OrderKind.HALT)
        self.machine = StateMachine(self.folder, closers, self._enter, halt, self._ready)
        self._inbox, self._controls = Inbox(), Controls(self, self.machine, self.folder)
        self._live = self.plan.robot.live
        self._reads = set(self.roles[name].reads) - {"truth", "fov"}
        self._stateful = {stage.name for stage in self.plan.wiring.stages} | (closers - {VIEWER})
        self._stateful.update(() if self._live else self.plan.robot.nodes)
        self._truth: dict[str, float] | None = None if self.plan.robot.tells_truth else {}
        self._permit = Permit(0, True)  # the last one given
        self._states: dict[str, State] = {}  # by node, for the checkpoint that is being made
        self._noted: set[str] = set()  # the reasons for holds that the summary has
        self._drawn = STIMULUS not in self.roles  # what the camera looks at is being drawn
        self._saves = 0
        self._overruled = False  # the last step was not learned from, though it had leave to be

        folder = protocol.Folder(graph.run_id, str(self.folder.path.absolute()))
        protocol.FOLDER.publisher(self)(folder)
        self._permits = self.ports.offer(protocol.PERMITS.name, codec(Permit), [GATE])
        self._orders = self.create_publisher(String, protocol.ORDERS.name, protocol.ORDERS.qos)
        self.ports.listen(protocol.SNAPSHOTS.name, protocol.SNAPSHOT, self._on_snapshot)
        protocol.NOTICES.subscribe(self, self.guarded(self._on_notice))
        self._claim = Claimant(self, self.machine.give_up)
        self._viewer = StatusPublisher(self, self._run_status) if self.plan.run.view else None

    def _ready(self) -> bool:
        return self._drawn and self._controls.in_time

    def _enter(self, phase: Phase) -> None:
        match phase:
            case Phase.STEPPING:
                self._permit = self._controls.permit(self._permit.serial + 1)
                self._permits.send(0, self._permit)
            case Phase.SAVING:
                self._states = {}
                self._order(OrderKind.SNAPSHOT)
            case Phase.CLOSING:
                self._order(OrderKind.CLOSE)
            case Phase.ENDED:
                self._order(OrderKind.FINISH)
                self._controls.answer_savers()

    def _order(self, kind: OrderKind) -> None:
        order = protocol.Order(self.graph.run_id, kind, self.folder.steps, self._permit.serial)
        self._orders.publish(protocol.ORDERS.encode(order))

    def accept(self, signal: str, stamp: int, value: Any) -> None:
        if signal == "fov":
            self.folder.fov = value
            return
        if signal == "truth" and self._live:
            self._gather(value)
            return
        if signal == "view":
            self._inbox.announce(stamp)
        self._inbox.put(signal, stamp, value)
        signals = self._inbox.signals
        if self._truth is not None:
            signals["truth"] = self._truth
        if self.status is None and self._reads <= signals.keys() and "truth" in signals:
            self._log(signals)

    def _gather(self, truth: dict[str, float]) -> None:
        """A live simulator tells the truth at its own pace."""
        if self._truth and self.plan.stack.truth_counts:
            truth = {name: count + truth.get(name, 0) for name, count in self._truth.items()}
        self._truth = truth
        if not self._drawn:  # the stimulus page tells its truth only once a browser has drawn it
            self._drawn = True
            self.machine.advance()

    def _log(self, signals: dict[str, Any]) -> None:
        try:
            self.folder.log(signals)
        except (OSError, RunError) as error:  # the nodes are now a step ahead of the log
            self.machine.give_up(str(error))
            return
        self._overruled = self._permit.learning and not signals["view"].learning
        self._drawn = STIMULUS not in self.roles
        self._inbox.finish()
        if self._truth and self.plan.stack.truth_counts:
            self._truth = dict.fromkeys(self._truth, 0.0)
        self._controls.used(self._permit)
        self.machine.logged()
        self.progress(self.folder.steps)
        if self._viewer:
            self._viewer.announce()
        self.machine.advance()

    def _on_snapshot(self, stamp: int, snapshot: Snapshot) -> None:
        node = snapshot.label.node
        wanted = snapshot.label == SnapshotLabel(self.graph.run_id, node, self.folder.steps)
        if not wanted or node not in self._stateful or self.machine.phase is not Phase.SAVING:
            return
        try:
            self._states[node] = snapshot.load()
        except ValueError as error:
            self.machine.give_up(f"the state of {node} is unusable: {error}")
        if self._states.keys() == self._stateful:
            states, self._states = self._states.values(), {}
            self._save({key: value for state in states for key, value in state.items()})
            self.machine.resume()

    def _save(self, state: State) -> None:
        try:
            self.folder.save(state)
            self._saves += 1
            self._controls.answer_savers()
        except OSError as error:
            self.machine.give_up(f"cannot save in {self.folder.path}: {error.strerror}")
        except RunError as error:
            self.machine.give_up(str(error))

    def _on_notice(self, notice: protocol.Notice) -> None:
        if notice.run_id != self.graph.run_id:
            return
        machine = self.machine
        match notice.kind:
            case NoticeKind.HOLD if self.status is None:
                self._hold(notice.node, notice.text)
            case NoticeKind.RELEASE if self.status is None:
                if machine.holds.pop(notice.node, None) and not machine.holds:
                    self.get_logger().info("Going on")
            case NoticeKind.NOTE:
                self._note(notice.text)
            case NoticeKind.PLAYED:
                self.folder.mark_played()
            case NoticeKind.DONE:
                machine.stop("finished")
            case NoticeKind.CLOSED:
                machine.closed(notice.node)
            case NoticeKind.FAIL:
                self.fail(notice.text)
        machine.advance()

    def _hold(self, node: str, reason: str) -> None:
        self.machine.holds[node] = reason
        if reason:
            self.get_logger().warning(f"Paused: {reason}")
            if reason not in self._noted:
                self._noted.add(reason)
                self._note(f"Paused at step {self.folder.steps}: {reason.removesuffix('.')}.")

    def _note(self, note: str) -> None:
        self.folder.entries.setdefault("notes", []).append(note)

    def _run_status(self) -> protocol.RunStatus:
        """For the viewer, which also follows the log."""
        self.folder.flush()
        return protocol.RunStatus(
            step=self.folder.steps,
            paused=self.machine.paused,
            learning=self._controls.learning,
            speed=self._controls.speed,
            saved=self.folder.saved_at,
            saves=self._saves,
            overruled=self._overruled,
            starting=self.folder.saved_at is None or "" in self.machine.holds.values(),
            held=self.machine.held,
            ending=self.machine.ending,
            last=self.machine.phase is Phase.CLOSING,
        )

    def tick(self) -> None:
        machine = self.machine
        if machine.phase is Phase.ENDED:
            return
        # Counted in ticks, so that a suspended or swapped-out process does not time out on waking.
        machine.waited += protocol.TICK
        super().tick()
        if machine.phase is Phase.STARTING and self._may_start():
            self._claim.stake()
            machine.resume()
        if machine.phase is Phase.CLOSING and machine.closers == {VIEWER}:
            if machine.waited > STOP_TIMEOUT:  # no run fails for want of its page
                machine.closed(VIEWER)
        elif machine.waited > self._timeout():
            machine.time_out(f"waited {machine.waited:.0f} s for {self._awaited()}")

    def _may_start(self) -> bool:
        listened = self.graph.run_id in self.graph.namespace or self.machine.waited >= LISTEN
        return listened and (self._truth is not None or not self._live) and self.ports.matched()

    def _timeout(self) -> float:
        if self.machine.ending and self.machine.ending.status != "finished":
            return STOP_TIMEOUT
        # After an install, the first steps compile the stages' inner loops.
        compiling = self._permit.serial <= COMPILING and "view" in self._inbox.signals
        starting = self.folder.saved_at is None or compiling
        return max(self.plan.run.step_timeout, START_TIMEOUT * starting)

    def _awaited(self) -> str:
        match self.machine.phase:
            case Phase.STARTING:
                absent = self.roles.keys() - set(self.get_node_names())
                return f"{', '.join(sorted(absent)) or 'the nodes'} to start"
            case Phase.SAVING:
                return f"the state of {', '.join(sorted(self._stateful - self._states.keys()))}"
            case Phase.CLOSING:
                return "the bag to be closed"
        missing = self._reads - self._inbox.signals.keys()
        if missing == self._reads:
            return f"a usable frame on {self.signals['image'].topic}"
        return ", ".join(sorted(self.signals[signal].topic for signal in missing))

    @property
    def status(self) -> int | None:
        ending = self.machine.ending if self.machine.phase is Phase.ENDED else None
        return None if ending is None else int(ending.status == "failed")

    def interrupt(self) -> None:
        self.machine.stop("interrupted")

    def fail(self, reason: str) -> None:
        self.machine.stop("failed", reason)

    abandon = fail

    def dismiss(self) -> None:
        self._orders.wait_for_all_acked(Duration(seconds=1))

    def outcome(self) -> Outcome:
        status, reason = self.machine.ending or ("failed", "the supervisor stopped")
        if held := "; ".join(why for why in self.machine.held if why not in reason):
            reason = f"{reason.removesuffix('.')}. It was paused: {held}" if reason else held
        return Outcome(self.folder, self.folder.close(status, reason))
