"""A live gate's watch over the robot's body: what was commanded, against what is then sensed."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from rclpy.publisher import Publisher

from curiobot.core.arrays import Rgb
from curiobot.core.clock import nanoseconds
from curiobot.core.errors import InputError, RunError
from curiobot.core.geometry import Pose
from curiobot.nodes.base.pause import PATIENCE
from curiobot.nodes.base.protocol import RELIABLE
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.conversions.messages import codec
from curiobot.nodes.live import listeners
from curiobot.nodes.live.sensors import Sensors
from curiobot.sensing.body_checks import BaseCheck, HeadCheck
from curiobot.sensing.pairing import Timing

RETRIES = 2  # after a picture's fault. A run that would only pause again then ends
EVERY = 5  # ticks between looks at the graph, and at a faulty robot


class SelfCheck:
    """A stack with neither a head nor a base has nothing to check."""

    def __init__(self, node: RunNode, sensors: Sensors) -> None:
        self._node, self._sensors, plan = node, sensors, node.plan
        self._check: HeadCheck | BaseCheck | None = None
        live = plan.run.live
        if sensors.head:
            names = [joint.name for joint in sensors.head.joints]
            self._check = HeadCheck(names, nanoseconds(PATIENCE + live.saccade_time), live.picture)
        elif plan.stack.platform and (turn := plan.platform.turn_angles(plan.settings)):
            self._check, self._angle_of = BaseCheck(live.picture), turn
        self._on, self._unheard, self._ticks = live.check_motion, "", 0
        self._target: tuple[Pose, int] | None = None  # the last one, and its stamp
        self._targets: Publisher | None = None

    @property
    def fault(self) -> str:
        return self._unheard or self._check.fault if self._on and self._check else ""

    def see(self, timing: Timing, frame: Rgb, gap: bool) -> bool:
        """Says whether the frame cannot be the outcome of the last action."""
        if not (self._on and self._check and timing.pose):
            return False
        if isinstance(self._check, HeadCheck) and (fov := self._sensors.camera.fov):
            self._check.fov = math.radians(fov[0]), math.radians(fov[1])
        return self._check.see(timing.time, timing.pose, frame, gap)

    def act(self, stamp: int, signals: Mapping[str, Any]) -> None:
        if self._check and self._check.fault:  # the command that failed is the one to try again
            return
        if isinstance(self._check, BaseCheck):
            self._check.act(self._angle_of(signals[self._node.plan.stack.action]))
        elif self._check and (target := signals["target"]):
            self._target = target, stamp
            self._check.act(target)

    def tick(self) -> None:
        self._ticks += 1
        if self._check is None or self._ticks % EVERY:
            return
        node, plan, was_faulty = self._node, self._node.plan, bool(self.fault)
        self._on &= not self._sensors.played
        if self._target and plan.run.robot == "external":
            self._unheard = listeners.no_head(node, node.roles)
        if not was_faulty:
            return
        if self._check.picture.fault and self._check.picture.retries >= RETRIES:
            raise RunError(self._check.picture.fault)
        if not self._check.picture.fault:
            self._repeat_target()
        if (frame := self._sensors.newest) and frame.timing.pose:
            with suppress(InputError):
                self._check.watch(frame.timing.pose, self._sensors.peek(frame))

    def _repeat_target(self) -> None:
        """A head shows that it is mended by going where it was last sent."""
        if self._target:
            targets = codec("target")
            self._targets = self._targets or self._node.create_publisher(
                targets.message, self._node.signals["target"].topic, RELIABLE
            )
            self._targets.publish(targets.encode(*self._target))
