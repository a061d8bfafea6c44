"""Targets in an external head's own terms: its joints' names and signs, and its kind of message."""

from rclpy.context import Context
from rclpy.duration import Duration
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from curiobot.core.geometry import Pose
from curiobot.nodes.base.protocol import RELIABLE
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.conversions.messages import header
from curiobot.nodes.graph import Graph
from curiobot.nodes.live.listeners import TARGETS, TRAJECTORIES


class HeadCommandsNode(RunNode):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("live",))
        self._live = live = self.plan.run.live
        self._time = Duration(seconds=live.saccade_time).to_msg()
        self._trajectories = self.create_publisher(JointTrajectory, TRAJECTORIES, RELIABLE)
        own_topic = self.signals["target"].topic != TARGETS
        self._targets = self.create_publisher(JointState, TARGETS, RELIABLE) if own_topic else None

    def accept(self, signal: str, stamp: int, target: Pose | None) -> None:
        if not self.link.folder:
            return
        names = list(self._live.joints) if target else []
        angles = [sign * angle for sign, angle in zip(self._live.signs, target or (), strict=False)]
        if self._targets:
            self._targets.publish(JointState(header=header(stamp), name=names, position=angles))
        if target:  # its stamp stays zero, which a trajectory controller takes as "start now"
            point = JointTrajectoryPoint(positions=angles, time_from_start=self._time)
            self._trajectories.publish(JointTrajectory(joint_names=names, points=[point]))
