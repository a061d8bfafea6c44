# From the repository's root:
#   mkdir -p runs && docker compose -f docker/compose.yaml run --rm simulation
name: curiobot

x-common: &common
  user: ${CURIOBOT_UID:-1000}:${CURIOBOT_GID:-1000}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  shm_size: 1gb # frames pass between processes through shared memory
  stop_grace_period: 1m # to stop the motors, save the run and draw its report
  volumes:
    - {type: bind, source: ../runs, target: /work/runs, bind: {create_host_path: false}}

x-hardware: &hardware
  <<: *common
  image: curiobot:hardware
  build: {context: .., dockerfile: docker/Dockerfile, target: hardware}
  profiles: [hardware] # so that a plain `up` moves no robot

services:
  simulation:
    <<: *common
    image: curiobot:simulation
    build: {context: .., dockerfile: docker/Dockerfile, target: simulation}
    network_mode: none

  pan-tilt:
    <<: *hardware
    network_mode: none
    devices:
      - ${CAMERA:-/dev/video0}:/dev/video0
      - ${SERVOS:-/dev/ttyUSB0}:/dev/ttyUSB0
    group_add: ["${VIDEO_GID:-44}", "${DIALOUT_GID:-20}"]
    # It takes the file that `curiobot calibrate` wrote, so an uncalibrated head does not move.
    command: [curiobot, run, gaze, --params, runs/calibrated.yaml]

  rovio:
    <<: *hardware
    environment: [CURIOBOT_ROVIO_LOGIN]
    command: [curiobot, run, explore, --robot, hardware, --set, "rovio.address=${ROVIO:-}"]
