"""A node of your own: it joins a run, and publishes the middle of each frame, enlarged."""

from contextlib import suppress

import cv2
import rclpy
from cv_bridge import CvBridge
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import Image


class Fovea(Node):
    def __init__(self) -> None:
        super().__init__("fovea")
        self.bridge = CvBridge()
        self.publisher = self.create_publisher(Image, "fovea/image", 1)
        self.create_subscription(Image, "gate/image", self.on_frame, 1)

    def on_frame(self, message: Image) -> None:
        frame = self.bridge.imgmsg_to_cv2(message, "bgr8")
        middle = cv2.getRectSubPix(frame, (60, 60), (message.width / 2, message.height / 2))
        enlarged = cv2.resize(middle, (240, 240))
        self.publisher.publish(self.bridge.cv2_to_imgmsg(enlarged, "bgr8", message.header))


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Fovea())
