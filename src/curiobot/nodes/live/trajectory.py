"""Targets as JointTrajectory messages, for a head behind ros2_control."""

from rclpy.context import Context
from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from curiobot.core.geometry import Pose
from curiobot.nodes.base.protocol import RELIABLE
from curiobot.nodes.base.supervised import SupervisedNode
from curiobot.nodes.graph import Graph
from curiobot.nodes.live.listeners import TRAJECTORIES


class TrajectoryNode(SupervisedNode):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("live",))
        self._publisher = self.create_publisher(JointTrajectory, TRAJECTORIES, RELIABLE)
        live = self.plan.run.live
        self._names = [live.pan_joint, live.tilt_joint]
        self._time = Duration(seconds=live.saccade_time).to_msg()

    def accept(self, signal: str, stamp: int, target: Pose | None) -> None:
        """Its stamp stays zero, which a trajectory controller takes as "start now"."""
        if target is not None and self.folder:
            point = JointTrajectoryPoint(positions=list(target), time_from_start=self._time)
            self._publisher.publish(JointTrajectory(joint_names=self._names, points=[point]))
