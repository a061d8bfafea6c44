# The paper's spheres in sunlight, before a brick wall that takes their shadows, through a noisy
# camera on servos that need time. Only Gazebo shows the light, the shadows and the spheres' grain.
format_version: 1

camera: {width: 320, height: 240, fov_x: 47, fov_y: 37, noise: 4}
head: {pan_limit: 47, tilt_limit: 52, settling: 0.05}
backdrop: {source: brick, width: 70}
lit: {sun_bearing: 160, sun_elevation: 25, sun: 0.9, ambient: 0.3, texture: 0.4}

objects:  # positions are [right, down] in degrees
  - {name: magenta, position: [-9, -6], radius: 2, colour: "#ff00ff"}
  - {name: yellow, position: [0, -6], radius: 2, colour: "#ffff00"}
  - {name: cyan, position: [9, -6], radius: 2, colour: "#00ffff"}
  - {name: red, position: [-9, 6], radius: 2, colour: "#ff0000"}
  - {name: blue, position: [0, 6], radius: 2, colour: "#0000ff"}
  - {name: green, position: [9, 6], radius: 2, colour: "#00ff00"}

lights:  # at 0.1 s a step: a fade of 10 steps, and a chance of 0.005 a step
  - {name: causal light, position: [0, 0], radius: 2, fade: 1.0, button: blue}
  - {name: random light, position: [-9, 0], radius: 2, fade: 1.0, rate: 0.05}
