"""Targets in an external head's own terms: its joints' names and signs, and its kind of message."""

import math

from rclpy.context import Context
from rclpy.duration import Duration
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from curiobot.core.geometry import Pose
from curiobot.nodes.base.matching import MatchingSubscription
from curiobot.nodes.base.protocol import RELIABLE
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.conversions.messages import JOINT_STATES, header
from curiobot.nodes.graph import Graph
from curiobot.nodes.live.listeners import TARGETS, TRAJECTORIES, is_played


class HeadCommandsNode(RunNode):
    """A fixed camera and a playback command nothing."""

    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("live",))
        self._live = live = self.plan.run.live
        self._silent = live.fixed_camera
        self._time = Duration(seconds=live.saccade_time).to_msg()
        self._trajectories = self.create_publisher(JointTrajectory, TRAJECTORIES, RELIABLE)
        own_topic = self.signals["target"].topic != TARGETS
        self._targets = self.create_publisher(JointState, TARGETS, RELIABLE) if own_topic else None
        self._readings = dict.fromkeys(live.joints, 0.0)
        topic = self.signals["joints"].topic
        receive = self.ports.receiver(topic, JOINT_STATES, self._on_joints)
        self._joints = MatchingSubscription(self, JointState, topic, receive, 10)

    def tick(self) -> None:
        self._joints.refresh()
        self._silent = self._silent or is_played(self)
        super().tick()

    def _on_joints(self, stamp: int, state: tuple[list[str], tuple[float, ...]]) -> None:
        for name, position in zip(*state, strict=False):
            if name in self._readings and abs(position) <= math.tau + 0.1:
                self._readings[name] = position

    def accept(self, signal: str, stamp: int, target: Pose | None) -> None:
        if self._silent or not self.link.folder:
            return
        names = list(self._live.joints) if target else []
        angles = [sign * angle for sign, angle in zip(self._live.signs, target or (), strict=False)]
        if self._targets:
            self._targets.publish(JointState(header=header(stamp), name=names, position=angles))
        if target:  # its stamp stays zero, which a trajectory controller takes as "start now"
            # A controller sets out from its reading, so one of 6.2 rad must not be sent to 0.1.
            turns = [round(self._readings[name] / math.tau) for name in names]
            angles = [angle + math.tau * turn for angle, turn in zip(angles, turns, strict=True)]
            point = JointTrajectoryPoint(positions=angles, time_from_start=self._time)
            self._trajectories.publish(JointTrajectory(joint_names=names, points=[point]))
