# curiobot run gaze --params config/gaze.yaml
# ros2 launch curiobot gaze.launch.py params_file:=config/gaze.yaml
/**:
  ros__parameters:
    preset: robust  # or paper
    scene: room  # a built-in scene, or a file beside this one
    seed: 0
    steps: 3000
    head:
      pan_limit: 47.0  # deg
      tilt_limit: 52.0
