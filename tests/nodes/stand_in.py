"""Someone else's robot: a simulated world in real time, behind plain ROS topics."""

import math
import threading
import time
from contextlib import contextmanager

import numpy as np
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import Image, JointState
from trajectory_msgs.msg import JointTrajectory

from curiobot.core.geometry import Pose
from curiobot.explore.motors import Turn
from curiobot.nodes.conversions.messages import header
from curiobot.worlds.gaze.world import GazeWorld
from curiobot.worlds.pool.scene import load_pool_scene
from curiobot.worlds.pool.world import PoolWorld
from tests.devices.rigs import small
from tests.harness import outsider
from tests.nodes.kit import to_image

PERIOD = 0.04  # s


class Robot:
    """Its attributes may be changed while it runs."""

    def __init__(self, node, commands, camera="camera/image_raw"):
        self.node, self.obeys, self.early, self._commands = node, True, 0.0, commands
        self.picture = lambda frame: frame
        self._camera = node.create_publisher(Image, camera, 1)

    def show(self, frame, now):
        frame = np.ascontiguousarray(self.picture(frame))
        self._camera.publish(to_image(frame, header(now - round(self.early * 1e9), "camera")))


class Head(Robot):
    """It takes trajectories, as ros2_control does."""

    def __init__(
        self,
        node,
        scene=None,
        seed=0,
        names=("pan_joint", "tilt_joint"),
        signs=(1, 1),
        listens=True,
        **topics,
    ):
        super().__init__(node, **{"commands": "gaze/joint_trajectory"} | topics)
        self.signs = np.array(signs)
        self.world = GazeWorld(scene or small("spheres"), PERIOD, np.random.default_rng(seed))
        self.names, self.reading, self.targets = names, lambda angle: angle, []
        self._joints = node.create_publisher(JointState, "joint_states", 10)
        if listens:
            self.listen()

    def listen(self):
        self.node.create_subscription(JointTrajectory, self._commands, self._obey, 10)

    def _obey(self, message):
        angles = dict(zip(message.joint_names, message.points[0].positions, strict=True))
        self.targets.append(Pose(*(self.signs * [angles[name] for name in self.names]).tolist()))
        if self.obeys:
            self.world.servos.aim(Pose(*(math.remainder(x, math.tau) for x in self.targets[-1])))

    def step(self, now):
        self.world.act(None)
        sensed = self.world.sense()
        angles = [self.reading(angle) for angle in (self.signs * sensed["joints"]).tolist()]
        self._joints.publish(JointState(header=header(now), name=self.names, position=angles))
        self.show(sensed["image"], now - round(self.world.scene.camera.latency * 1e9))


class Base(Robot):
    """It has no command timeout. `commands` holds each one's arrival and rate."""

    def __init__(self, node, kind=TwistStamped, scene=None, **topics):
        super().__init__(node, **{"commands": "cmd_vel"} | topics)
        pool = scene or load_pool_scene("pool")
        facing = pool.model_copy(update={"robot": pool.robot.model_copy(update={"heading": -30})})
        self.world, self.commands = PoolWorld(facing, PERIOD, np.random.default_rng(0)), []
        if kind:
            self.listen(kind)

    def listen(self, kind):
        self.node.create_subscription(kind, self._commands, self._obey, 100)

    def _obey(self, message):
        self.commands.append((time.monotonic(), getattr(message, "twist", message).angular.z))

    @property
    def rate(self):
        return self.commands[-1][1] if self.commands else 0.0

    def step(self, now):
        self.world.act(Turn(self.rate * self.obeys, PERIOD))
        self.show(self.world.sense()["image"], now)


@contextmanager
def running(build, namespace, **options):
    with outsider(namespace) as node:
        robot, ended = build(node, **options), threading.Event()

        def live():
            due = time.monotonic()
            while not ended.is_set():
                robot.step(time.time_ns())
                due = max(due + PERIOD, time.monotonic())
                node.executor.spin_once(0)
                while (left := due - time.monotonic()) > 0:
                    node.executor.spin_once(left)

        thread = threading.Thread(target=live)
        thread.start()
        try:
            yield robot
        finally:
            ended.set()
            thread.join()
