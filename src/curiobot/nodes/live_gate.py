"""The gate of a robot that does not wait: it takes the newest frame, with the pose at its time."""

import time
from collections import deque
from typing import Any

from rclpy.context import Context

from curiobot.core.camera import Pose
from curiobot.core.clock import nanoseconds
from curiobot.core.errors import InputError
from curiobot.core.track import Track
from curiobot.nodes.gate import GateNode
from curiobot.nodes.graph import BASE, Graph
from curiobot.nodes.matching import MatchingSubscription
from curiobot.nodes.messages import CAMERA_INFO, HEAD_JOINTS, IMAGES, Codec, codec, unparsed
from curiobot.nodes.protocol import SETTLED, Permit
from curiobot.sensing.field_of_view import FieldOfView
from curiobot.sensing.images import UnusableCamera

PATIENCE = 3.0  # s without a usable frame, after which it says why
INFO_WAIT = 0.5  # s that the first frame waits for a camera_info
UNPAIRED = 16  # frames that may wait for a later joint state


class LiveGateNode(GateNode):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("live", "period"), own=("image", "joints"))
        self._live, self._period = self.plan.run.live, nanoseconds(self.plan.run.period)
        self._newest: tuple[int, bytes] | None = None
        self._unpaired: deque[tuple[int, bytes]] = deque(maxlen=UNPAIRED)
        self._arrived = 0.0  # s, on the wall clock
        self._heard_info, self._info_due = False, 0.0
        self._track, self._gap = Track(), False
        self._last = self._due = 0  # ns: the last admitted frame, and the earliest next one
        self._settled: int | None = 0  # None while the base turns
        self._stuck_since: float | None = None

        compressed = self._live.image_transport == "compressed"
        self._camera = self.signals["image"].topic + "/compressed" * compressed
        self._why = self._no_frame = f"no frame has come on {self._camera}"
        self._no_pose = "no pan_joint and tilt_joint on joint_states at its time"
        self._jointed = "joints" in self.stage.reads and not self._live.fixed_camera
        self._frames = IMAGES[self._live.image_transport]
        self._reader = self.plan.camera(self.resolve_topic_name(self._camera), self._tell)
        frames = unparsed(self._frames)
        inputs: list[tuple[str, Codec, Any, int]] = [(self._camera, frames, self._on_frame, 1)]
        if "joints" in self.stage.reads:
            inputs += [
                (self.signals["joints"].topic, HEAD_JOINTS, self._on_joints, 100),
                (self.signals["intrinsics"].topic, CAMERA_INFO, self._on_info, 100),
            ]
        self._inputs = [
            MatchingSubscription(self, kind.message, topic, self.receiver(topic, kind, take), depth)
            for topic, kind, take, depth in inputs
        ]
        if BASE in self.roles:
            self.inlets.append(self.listen(SETTLED, codec("moment"), self._on_settled))

    def choose(self, permit: Permit) -> tuple[int, Permit] | None:
        self._stuck_since = self._stuck_since or time.monotonic()
        if self._unpaired:
            self._why = self._no_pose
        if self._newest is None or self._settled is None:
            return None
        stamp, message = self._newest
        if (permit.gap and self._stale()) or self._awaits_calibration():
            return None
        if self._last <= stamp < self._due or stamp < self._settled:
            self._why = "the frames' stamps are not later than the last action; do clocks agree?"
            return None
        if (pose := self._pose_at(stamp)) is None:
            self._why = self._no_pose
            return None
        self._newest, self._why = None, self._no_frame
        first = self._reader.fov is None
        try:
            frame, changed = self._reader.see(self._frames.decode(message)[1])
        except UnusableCamera as error:
            self.fail(f"{self._camera} cannot be used: {error}")
            return None
        except InputError as error:
            self.dropped(self._camera, error)
            return None
        self._gap |= changed
        if first and self._reader.fov:
            self.send("fov", stamp, FieldOfView(*self._reader.fov))
        self.inbox.put("image", stamp, frame)
        self.inbox.put("joints", stamp, pose)
        for signal, value in ("original", message), ("pose", pose), ("lens", self._reader.lens):
            if signal in self._outlets:  # for the recorder
                self.send(signal, stamp, value)
        return stamp, permit._replace(gap=self._move_on(stamp) or permit.gap)

    def _move_on(self, stamp: int) -> bool:
        """Keep to the period on average, whatever the jitter. Says whether the frame was late."""
        late = stamp - max(self._last + self._period, self._settled or 0)
        gap, self._gap = self._gap or late > nanoseconds(self._live.max_gap), False
        on_schedule = self._due + self._period if stamp > self._last else 0
        self._last, self._due = stamp, max(on_schedule, stamp + self._period // 2)
        self._settled, self._stuck_since = None if BASE in self.roles else 0, None
        return gap

    def _awaits_calibration(self) -> bool:
        """The first frame decides the field of view, and its camera_info may be just behind it."""
        if self._heard_info or self._reader.fov or not self.plan.takes_angles:
            return False
        self._info_due = self._info_due or time.monotonic() + INFO_WAIT
        return time.monotonic() < self._info_due

    def _stale(self) -> bool:
        """Whether the frame has lain here since before a pause."""
        return time.monotonic() - self._arrived > self._live.max_gap

    def _pose_at(self, stamp: int) -> Pose | None:
        if not self._jointed:
            return Pose(0.0, 0.0)
        return self._track.at(stamp, nanoseconds(self._live.max_joint_age))

    def _stamped(self, stamp: int) -> int:
        """Some drivers leave the stamp at zero."""
        return stamp or self.get_clock().now().nanoseconds

    def _on_frame(self, stamp: int, message: bytes) -> None:
        self._unpaired.append((self._stamped(stamp), message))
        self._pair()

    def _on_joints(self, stamp: int, pose: Pose | None) -> None:
        if pose is not None:
            self._track.add(self._stamped(stamp), pose)
            self._pair()

    def _pair(self) -> None:
        """Take the newest frame that the joint states have caught up with."""
        for index, frame in reversed(list(enumerate(self._unpaired))):
            if not self._jointed or self._track.has_passed(frame[0]):
                self._newest, self._arrived = frame, time.monotonic()
                for _ in range(index + 1):
                    self._unpaired.popleft()
                break
        self.advance()

    def _on_info(self, stamp: int, info: Any) -> None:
        self._reader.calibrate(info)
        self._heard_info = True

    def _tell(self, note: str) -> None:
        self.get_logger().warning(note)
        self._notify("note", note)

    def _on_settled(self, stamp: int, value: object) -> None:
        self._settled = stamp
        self.advance()

    def snapshot(self, step: int, serial: int) -> None:
        self._stuck_since = None
        super().snapshot(step, serial)

    def tick(self) -> None:
        for subscription in self._inputs:
            subscription.refresh()
        patience = PATIENCE + self.plan.run.period
        if self._stuck_since and time.monotonic() - self._stuck_since > patience:
            self.get_logger().warning(f"Waiting: {self._why}", throttle_duration_sec=10)
        super().tick()
