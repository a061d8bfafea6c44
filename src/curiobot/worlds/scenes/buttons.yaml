# Three buttons on a brick wall, each with an effect of its own: one prompt, one late, and one
# that puts a lamp out and does not always work.
format_version: 1

camera: {width: 320, height: 240, noise: 4, exposure_drift: 0.15, latency: 0.1}
head: {settling: 0.083, backlash: 0.3}
backdrop: {source: brick}

objects:
  - {name: red, position: [-14, 6], colour: "#d03030"}
  - {name: green, position: [0, 9], colour: "#30b040"}
  - {name: blue, position: [14, 6], colour: "#3060d0"}
  - {name: dummy, position: [0, -12], colour: "#9040c0"}

lights:
  - {name: prompt, position: [-14, -4], button: red}
  - {name: late, position: [0, -1], button: green, delay: 0.8, colour: yellow}
  - {name: lamp, position: [14, -4], button: blue, effect: vanish, reliability: 0.7}
