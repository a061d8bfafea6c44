# curiobot run explore --params config/explore.yaml
# ros2 launch curiobot explore.launch.py params_file:=config/explore.yaml
/**:
  ros__parameters:
    preset: robust  # or paper
    scene: pool
    seed: 0
    steps: 5000
    base:
      max_turn: 30.0  # deg
