# A TurtleBot 4, as turtlebot4_bringup starts it. Undock it first: the explorer turns on the spot.
# If the robot has a namespace, add --namespace.
#
#   curiobot run explore --params config/turtlebot4.yaml
/**:
  ros__parameters:
    stack: explore
    robot: external
    remappings: ["camera/image_raw:=oakd/rgb/preview/image_raw"]  # the OAK-D's 250 x 250 preview
    live.settling: 0.5   # s; for the base to rest, and the frame to cross the Wi-Fi
    base.max_turn: 30.0  # degrees in base.duration
    base.duration: 1.0
