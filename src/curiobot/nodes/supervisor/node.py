"""The node that owns the run: it starts each step, logs it, and checkpoints the whole graph."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.context import Context
from rclpy.duration import Duration
from std_msgs.msg import String, UInt8MultiArray

from curiobot.core.errors import RunError
from curiobot.core.state import State
from curiobot.nodes.base.inbox import Inbox
from curiobot.nodes.base.protocol import (
    FOLDER,
    NOTICES,
    ORDERS,
    PERMITS,
    RELIABLE,
    SNAPSHOTS,
    TICK,
    Folder,
    Notice,
    NoticeKind,
    Order,
    OrderKind,
    Permit,
    RunStatus,
    Snapshot,
    SnapshotLabel,
    label_of,
    state_in,
)
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.base.sampling import VIEWER, StatusPublisher
from curiobot.nodes.conversions.messages import codec
from curiobot.nodes.graph import GATE, RECORDER, Graph
from curiobot.nodes.supervisor.controls import Controls
from curiobot.nodes.supervisor.namespace_lock import Claimant
from curiobot.runs.direct import Outcome, Progress
from curiobot.runs.folder import Status
from curiobot.runs.robots import STIMULUS

START_TIMEOUT = 90.0  # s for all nodes to come up
COMPILING = 50  # steps that may take as long as that
STOP_TIMEOUT = 5.0  # s for them to give their state once the run is cut short
LISTEN = 1.0  # s spent listening for another machine's run, in a namespace that it could share


class SupervisorNode(RunNode):
    """At any time it has a permit out, or is collecting a checkpoint, or is paused."""

    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, None)
        self.folder = graph.job.open_folder()
        self.progress: Progress = lambda steps: None
        self.inbox, self.controls = Inbox(), Controls(self, self.guarded(self._go_on))
        self._live, self._reads = (
            self.plan.robot.live,
            frozenset(self.roles[name].reads) - {"truth"},
        )
        ends = () if self._live else self.plan.robot.nodes
        self._workers = frozenset([*ends, *(stage.name for stage in self.plan.wiring.stages)])
        self._workers |= self.roles.keys() & {RECORDER}
        FOLDER.publisher(self)(Folder(graph.run_id, str(self.folder.path.absolute())))
        self._exit: int | None = None
        self._truth: dict[str, float] | None = None if self.plan.robot.tells_truth else {}

        self._permits = self.ports.offer(PERMITS.name, codec(Permit), [GATE])
        self._orders = self.create_publisher(String, ORDERS.name, ORDERS.qos)
        on_snapshot, on_notice = self.guarded(self._on_snapshot), self.guarded(self._on_notice)
        self.create_subscription(UInt8MultiArray, SNAPSHOTS.name, on_snapshot, RELIABLE)
        self.ports.takers[SNAPSHOTS.name] = self.guarded(self._take_snapshot)
        NOTICES.subscribe(self, on_notice)
        self._claim = Claimant(self, self._give_up)

        self._permit, self._permit_out = Permit(0, True), False  # the last one given
        self._states: dict[str, State] | None = None  # by node, while a checkpoint is collected
        self._holds: dict[str, str] = {}  # reasons, by node
        self._noted: set[str] = set()  # the reasons for holds that the summary has
        self._vouched = STIMULUS not in self.roles  # that what the camera looks at is being drawn
        self._saves = 0
        self._overruled = False  # the last step was not learned from, though it had leave to be
        self._started = False
        self._closing: set[str] | None = None  # the nodes that have yet to close
        self._ending: tuple[Status, str] | None = None
        # Counted in ticks, so that a suspended or swapped-out process does not time out on waking.
        self._waited = 0.0
        self._announcer = StatusPublisher(self, self._status) if self.plan.run.view else None

    def accept(self, signal: str, stamp: int, value: Any) -> None:
        if signal == "truth" and self._live:
            self._gather(value)
            return
        if signal == "view":
            self.inbox.announce(stamp)
        self.inbox.put(signal, stamp, value)
        signals = self.inbox.signals
        if self._truth is not None:
            signals["truth"] = self._truth
        if self.status is None and self._reads <= signals.keys() and "truth" in signals:
            self._log(signals)

    def _gather(self, truth: dict[str, float]) -> None:
        """A live simulator tells the truth at its own pace."""
        if self._truth and self.plan.stack.truth_counts:
            truth = {name: count + truth.get(name, 0) for name, count in self._truth.items()}
        self._truth = truth
        if not self._vouched:  # the stimulus page tells its truth only once a browser has drawn it
            self._vouched = True
            self._go_on()

    def _log(self, signals: dict[str, Any]) -> None:
        try:
            self.folder.log(signals)
        except (OSError, RunError) as error:  # the nodes are now a step ahead of the log
            self._give_up(str(error))
            return
        self._overruled = self._permit.learning and not signals["view"].learning
        self._vouched = STIMULUS not in self.roles
        self.inbox.finish()
        if self._truth and self.plan.stack.truth_counts:
            self._truth = dict.fromkeys(self._truth, 0.0)
        self.controls.used(self._permit)
        self.progress(self.folder.steps)
        # A step that began just before a snapshot order spoils that checkpoint: ask again.
        self.controls.save |= self._states is not None
        self._permit_out, self._states = False, None
        if self._announcer:
            self._announcer.announce()
        self._go_on()

    def _status(self) -> RunStatus:
        """For the viewer, which also follows the log."""
        self.folder.flush()
        return RunStatus(
            step=self.folder.steps,
            paused=self.controls.paused,
            learning=self.controls.learning,
            speed=self.controls.speed,
            saved=self.folder.saved_at,
            saves=self._saves,
            overruled=self._overruled,
            starting=self.folder.saved_at is None or "" in self._holds.values(),
            held=self._held(),
            ending=self._ending,
            last=self._closing is not None,
        )

    def _held(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self._holds.values())))

    def _go_on(self) -> None:
        if (
            not self._started
            or self._closing is not None
            or self._states is not None
            or self.status is not None
        ):
            return
        folder, controls = self.folder, self.controls
        if folder.done and self._ending is None:
            self._ending = "finished", ""
        resting = bool(self._holds) or (controls.paused and not controls.allow)
        controls.gap |= resting and self._live
        unsaved = self._permit_out or folder.saved_at != folder.steps
        if controls.save or folder.checkpoint_due or (unsaved and (resting or self._ending)):
            self._collect()
        elif self._ending and (closers := self.roles.keys() & {RECORDER, VIEWER}):
            self._closing, self._waited = closers, 0.0
            self._order(OrderKind.CLOSE)
        elif self._ending:
            self._end()
        elif controls.allow and self._vouched and not (self._holds or self._permit_out):
            self._permit = controls.permit(self._permit.serial + 1)
            self._permit_out, self._waited = True, 0.0
            self._permits.send(0, self._permit)

    def _collect(self) -> None:
        self._states, self._waited, self._permit_out = {}, 0.0, False
        self.controls.save = False
        self._order(OrderKind.SNAPSHOT, self.folder.steps, self._permit.serial)

    def _on_snapshot(self, message: UInt8MultiArray) -> None:
        self._add_state(label_of(message), partial(state_in, message))

    def _take_snapshot(self, stamp: int, snapshot: Snapshot) -> None:
        self._add_state(snapshot.label, lambda: snapshot.state)

    def _add_state(self, label: SnapshotLabel | None, read: Callable[[], State]) -> None:
        labels = {
            SnapshotLabel(self.graph.run_id, name, self.folder.steps): name
            for name in self._workers
        }
        if label is None or label not in labels or self._states is None or self.status is not None:
            return
        try:
            self._states[labels[label]] = read()
        except ValueError as error:
            self._give_up(f"the state of {labels[label]} is unusable: {error}")
        if self._states.keys() == self._workers:
            states, self._states = self._states.values(), None
            self._save({key: value for state in states for key, value in state.items()})
            self._go_on()

    def _save(self, state: State) -> None:
        try:
            self.folder.save(state)
            self._saves += 1
        except OSError as error:
            self._give_up(f"cannot save in {self.folder.path}: {error.strerror}")
        except RunError as error:
            self._give_up(str(error))

    def _on_notice(self, notice: Notice) -> None:
        match notice.run_id, notice.node, notice.kind:
            case [self.graph.run_id, node, NoticeKind.HOLD] if self.status is None:
                self._hold(node, notice.text)
            case [self.graph.run_id, node, NoticeKind.RELEASE] if self.status is None:
                if self._holds.pop(node, None) and not self._holds:
                    self.get_logger().info("Going on")
            case [self.graph.run_id, _, NoticeKind.NOTE]:
                self._note(notice.text)
            case [self.graph.run_id, _, NoticeKind.DONE]:
                self._stop("finished")
            case [self.graph.run_id, node, NoticeKind.CLOSED] if (
                self._closing and self.status is None
            ):
                self._closing.discard(node)
                if not self._closing:
                    self._end()
            case [self.graph.run_id, _, NoticeKind.FAIL]:
                self.fail(notice.text)
        self.controls.gap |= bool(self._holds) and self._live
        self._go_on()

    def _hold(self, node: str, reason: str) -> None:
        self._holds[node] = reason
        if reason:
            self.get_logger().warning(f"Paused: {reason}")
            if reason not in self._noted:
                self._noted.add(reason)
                self._note(f"Paused at step {self.folder.steps}: {reason.removesuffix('.')}.")

    def _note(self, note: str) -> None:
        self.folder.findings.setdefault("notes", []).append(note)

    def tick(self) -> None:
        if self.status is not None:
            return
        self._waited += TICK
        if self._announcer:
            self._announcer.tick()
        if not self._started:
            self._try_to_start()
        # After an install, the first steps compile the stages' inner loops.
        compiling = self._permit.serial <= COMPILING and "view" in self.inbox.signals
        limit = max(
            self.plan.run.step_timeout, START_TIMEOUT * (self.folder.saved_at is None or compiling)
        )
        hurried = self._ending and self._ending[0] != "finished"
        only_a_page = self._closing == {VIEWER}
        if self._waited <= (STOP_TIMEOUT if hurried or only_a_page else limit):
            return
        if only_a_page:
            self._end()
        elif self._permit_out:
            self.fail(f"waited {self._waited:.0f} s for {self._awaited()}")
        elif self._states is not None or self._closing or not self._started:
            self._give_up(f"waited {self._waited:.0f} s for {self._awaited()}")

    def _try_to_start(self) -> None:
        listened = self._waited >= (0 if self.graph.run_id in self.graph.namespace else LISTEN)
        if listened and (self._truth is not None or not self._live) and self.ports.matched():
            self._started = True
            self._claim.stake()
            self._go_on()

    def interrupt(self) -> None:
        """A step in flight is finished first, so the checkpoint holds every step taken."""
        self._stop("interrupted")

    def fail(self, reason: str) -> None:
        self._stop("failed", reason)

    def _stop(self, status: Status, reason: str = "") -> None:
        if self._ending is None or (status == "failed" and self._ending[0] != "failed"):
            self._ending, self._waited = (status, reason), 0.0
            self._order(OrderKind.HALT)
            if self._started:
                self._go_on()
            else:
                self._end()

    def _give_up(self, reason: str) -> None:
        """End at once. The last checkpoint stands, and so does an earlier cause."""
        if self._ending is None or self._ending[0] != "failed":
            self._ending = "failed", reason
        self._end()

    def _end(self) -> None:
        assert self._ending is not None
        self._exit = int(self._ending[0] == "failed")
        self._order(OrderKind.FINISH)

    def _order(self, kind: OrderKind, step: int = 0, serial: int = 0) -> None:
        self._orders.publish(ORDERS.encode(Order(self.graph.run_id, kind, step, serial)))

    @property
    def status(self) -> int | None:
        return self._exit

    def abandon(self, reason: str) -> None:
        self.fail(reason)

    def dismiss(self) -> None:
        self._orders.wait_for_all_acked(Duration(seconds=1))

    def outcome(self) -> Outcome:
        status, reason = self._ending or ("failed", "the supervisor stopped")
        if held := "; ".join(why for why in self._held() if why not in reason):
            reason = f"{reason.removesuffix('.')}. It was paused: {held}" if reason else held
        return Outcome(self.folder, self.folder.close(status, reason))

    def _awaited(self) -> str:
        if not self._started:
            alive = {name for name, _ in self.get_node_names_and_namespaces()}
            return f"{', '.join(sorted(self.roles.keys() - alive)) or 'the nodes'} to start"
        if self._states is not None:
            return f"the state of {', '.join(sorted(self._workers - self._states.keys()))}"
        if self._closing:
            return "the bag to be closed"
        if not self.inbox.signals.keys() & self._reads:
            return f"a usable frame on {self.signals['image'].topic}"
        missing = self._reads - self.inbox.signals.keys()
        return ", ".join(sorted(self.signals[signal].topic for signal in missing))
