# A cluttered room through a cheap camera on hobby servos. Looking at the green ball switches on
# the lamp. The television and the beacon do as they please.
format_version: 1

camera:
  width: 320
  height: 240
  noise: 4
  exposure_drift: 0.15
  blur: 0.1
  shutter: 0.02
  latency: 0.2
head: {settling: 0.083, backlash: 0.3}  # 30% of a turn is still to go after 0.1 s
backdrop: {source: coffee}

screens:
  - {name: television, position: [15, -11], width: 14, source: traffic}

objects:
  - {name: green ball, position: [-11, 7], colour: "#30b040"}
  - {name: blue ball, position: [8, 9], colour: "#3060d0"}
  - {name: purple ball, position: [-15, -8], colour: "#9040c0"}
  - {name: yellow ball, position: [2, -7], colour: "#e0d030"}
  - {name: teal ball, position: [18, 3], colour: "#20a0a0"}

lights:
  - {name: lamp, position: [-3, 12], button: green ball}
  - {name: beacon, position: [-7, -12], rate: 0.05}
