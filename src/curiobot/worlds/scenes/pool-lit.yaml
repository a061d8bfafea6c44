# The paper's pool in sunlight, with a brick wall, a gravel floor, shadows and a noisy camera.
# Only Gazebo shows these; the rest is the default pool.
format_version: 1

lit: {sun_bearing: 110, sun_elevation: 50, sun: 1.1, ambient: 0.3, texture: 0.4, noise: 3}

objects:  # bearings are degrees, left positive; lengths are metres
  - {name: red robot, bearing: -60, distance: 0.4, radius: 0.212, height: 0.3, colour: "#d21e1e"}
  - name: blue robot
    bearing: 20
    distance: 0.6
    radius: 0.1
    height: 0.2
    colour: "#1e46d2"
    travel: 0.7
    speed: 0.05
