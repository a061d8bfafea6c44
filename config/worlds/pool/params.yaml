/**:
  ros__parameters:
    robot: external
    use_sim_time: true
