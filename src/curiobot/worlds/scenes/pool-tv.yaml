# The pool, with a TV on its empty side that shows a yellow rectangle of random size and place.
# Let the robot see it:  --set blobs.colours="red green blue yellow"
format_version: 1

objects:
  - {name: red robot, bearing: -60, distance: 0.4, radius: 0.212, height: 0.3, colour: "#d21e1e"}
  - name: blue robot
    bearing: 20
    distance: 0.6
    radius: 0.1
    height: 0.2
    colour: "#1e46d2"
    travel: 0.7
    speed: 0.05

tvs:
  - {name: tv, bearing: 160, distance: 0.6, width: 0.5, height: 0.3, colour: "#f0dc1e"}
