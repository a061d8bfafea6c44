# The arena of Lee, Walker, Meeden and Marshall (Fig. 1): a green pool, a red robot near enough
# to fill the view, and a small blue robot that shuttles from wall to wall.
format_version: 1

camera: {width: 160, height: 120, fov_x: 50, fov_y: 38.5, elevation: 0.1}
robot: {heading: 160, turn_noise: 0.1}  # it starts with its back to both robots
pool: {radius: 1.0, height: 0.5, wall: "#28aa3c", floor: "#328c3c"}
lighting: {variation: 0.05, dips: 0.01, dip_level: 0.15}  # the filters see nothing in a dip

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
