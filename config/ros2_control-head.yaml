# A pan-tilt head behind ros2_control: joint_state_broadcaster, and a joint_trajectory_controller
# that has these two joints and no others. Put in your own names, signs and limits.
#
#   curiobot run gaze --params config/ros2_control-head.yaml
/**:
  ros__parameters:
    stack: gaze
    robot: external
    remappings:
      - "gaze/joint_trajectory:=head_controller/joint_trajectory"
      - "camera/image_raw:=head_camera/image_raw"  # its camera_info is found beside it
    live.pan_joint: head_pan_joint
    live.tilt_joint: head_tilt_joint
    live.pan_reversed: false   # true if the joint is positive to the right
    live.tilt_reversed: false  # true if it is positive upward
    live.saccade_time: 0.3     # s for each move, however far
    head.pan_limit: 45.0       # degrees; no target lies beyond these
    head.tilt_limit: 30.0
