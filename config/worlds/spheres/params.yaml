/**:
  ros__parameters:
    robot: external
    use_sim_time: true
    camera:
      fov_x: 47.0
      fov_y: 37.0
    head:
      pan_limit: 47.0
      tilt_limit: 52.0
