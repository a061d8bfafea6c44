# A TurtleBot 3 with its Raspberry Pi camera, as turtlebot3_bringup's robot.launch.py and
# camera.launch.py start them. Its topics already have curiobot's names, and its cmd_vel is a
# TwistStamped on Jazzy and a Twist on Humble, either of which is found.
#
#   curiobot run explore --params config/turtlebot3.yaml
/**:
  ros__parameters:
    stack: explore
    robot: external
    live.image_transport: compressed  # raw 640 x 480 frames are too large for Wi-Fi
    live.settling: 0.5                # s; for the base to rest, and the frame to cross the Wi-Fi
    base.max_turn: 30.0               # degrees in base.duration: 0.52 rad/s, of a Waffle's 1.82
    base.duration: 1.0
