# What reference.py cannot read from the code. tests/test_manual.py fails if something is missing.

# The columns of steps.csv: [unit, meaning]. Those of `both` serve either stack.
columns:
  both:
    step: ["", "The step's number, from 0"]
    time: [s, "The frame's stamp. In a lock-step simulation it is `step` x `period`"]
    gap: [0 or 1, "The frame does not follow from the last one, as at the start or after a live robot's pause. Nothing is learned across it"]
    learning: [0 or 1, "Weights may change in this step"]
  gaze:
    pan: [rad, "Where the head pointed when the frame was taken. Left is positive"]
    tilt: [rad, "The same. Down is positive"]
    moved: [0 or 1, "The head's own movement changed the picture. In `robust` it stays 1 until the joints and the picture have come to rest"]
    tick: [s, "The model's unit of time: 0.1 s, or the step's length if that is longer"]
    ticks: [ticks, "The time since the last frame"]
    latency: [steps, "How far the picture lags the joints, as measured so far"]
    recall: [0 or 1, "A user has asked for a skill"]
    recall_pan: [rad, "The direction of the effect that was asked for"]
    recall_tilt: [rad, "The same"]
    reward: [0 to 1, "The intrinsic reward. In `paper` it is 1 for a sudden change. In `robust` it is a change's surprise, or a skill's interest when its effect comes"]
    reward_pan: [rad, "The direction in which the reward arose, or 0 if there was none"]
    reward_tilt: [rad, "The same"]
    on_trial: [0 or 1, "A trial has the gaze, so it is not free to explore"]
    look: [0 or 1, "The trial asks for a saccade now"]
    look_pan: [rad, "Where to"]
    look_tilt: [rad, "The same"]
    hypotheses: ["", "How many hypotheses are open"]
    skill_count: ["", "How many skills it has"]
    hypothesis: ["", "The hypothesis whose trial has just ended, numbered from 1. If none has, this and the rest of the record are 0"]
    outcome: [code, "1: a hit. 2: a miss. 3: the effect came before the look. 4: the trial was void"]
    standing: [code, "What the hypothesis now is. 1: a skill. 0: still open. -1: dropped"]
    cause_pan: [rad, "The look that it takes for the cause"]
    cause_tilt: [rad, "The same"]
    effect_pan: [rad, "The direction of its effect"]
    effect_tilt: [rad, "The same"]
    change: [-1 to 1, "The size of the effect. A negative one darkens"]
    delay: [s, "From the gaze coming to rest until the effect shows"]
    hits: ["", "Its trials in which the effect came on time"]
    trials: ["", "Its trials so far"]
    evidence: [nats, "The natural logarithm of the odds against coincidence"]
    interest: [0 to 1, "The reward that it still brings"]
    category: ["", "The SOM unit that best matches the fovea, or -1 if there is none yet, as in `paper`'s warm-up. `robust` chooses it once for each fixation"]
    value: ["", "The reward that the critic expects from that category (the paper's Eq. 4)"]
    td_error: ["", "The critic's temporal-difference error (Eq. 5), or 0 in a step with no update"]
    preference: [0 to 1, "How much the actor prefers the category in the fovea"]
    target_pan: [rad, "Where the head is told to look, or `nan` if it is to hold"]
    target_tilt: [rad, "The same"]
    causal_lights: ["", "How many lights a look switched on in this step"]
    onset_NAME: ["", "1 if the scene's light NAME was set off in this step, by any cause. There is a column for each light. On a live robot it counts the onsets since the last step"]
  explore:
    red: [0 or 1, "A red blob is in view"]
    green: [0 or 1, "A green one"]
    blue: [0 or 1, "A blue one"]
    yellow: [0 or 1, "A yellow one. A colour that is not in `blobs.colours` is always 0"]
    area: [0 to 1, "The share of the image that the bounding box covers, for the colour that the last action put in focus. 0 if that is not in view"]
    position: ["0, 0.5 or 1", "That box's centre is in the left, middle or right third. 0 if it is not in view"]
    category: ["", "The category of the last senses and action, or -1 after a gap"]
    prediction_error: ["", "The squared error with which this frame's senses were predicted, before learning from them. It is summed over the senses, each from 0 to 1. 0 after a gap"]
    categories: ["", "How many categories there are"]
    births: ["", "How many have been made so far"]
    progress: ["", "The learning progress that the new action promises. Each preset has its own measure"]
    focus: [bin, "The colour that the new action attends to, from 0, in the order of `blobs.colours`"]
    turn: [bin, "Its turn, from 0 for hard left to `motors.turn_bins` - 1 for hard right"]
    motor_focus: [0 to 1, "The action's first number, whose bin is `focus`"]
    motor_turn: [0 to 1, "Its second number, whose bin is `turn`"]
    heading: [rad, "The robot's true bearing, from -π to π. Left is positive"]
    brightness: ["", "The factor by which the scene's lighting scales this frame"]

# How to read a signal of each kind.
kinds:
  rgb: "Ours are `rgb8`"
  joints: "`pan_joint` and `tilt_joint`, in radians"
  blob: "Its corners, clockwise from the top left, in fractions of the image. No points if there is none"
  action: "They are the two axes"
  turn: "A rate, and then a stop. A live robot also gets or takes `Twist`"

# Topics, or ends of them, that a node sets up outside the wiring table: [from, to, type, meaning].
# With no type, the wiring table has the rest.
topics:
  both:
    camera/image_raw: [[your robot], [gate]]
    camera/image_raw/compressed: [[camera, your robot], [gate], CompressedImage, "The same frame. It is read in its place with `live.image_transport=compressed`"]
    clock: [[simulator, player], [], Clock, "The time of a simulation or a replay. The run's nodes read it in place of `/clock`"]
    emulator/data_sheet: [[emulator], [camera, pan_tilt, rovio], KeyValue, "The run's ID, and the emulated devices' addresses as JSON"]
    /diagnostics: [[camera, pan_tilt, rovio, stimulus], [], DiagnosticArray, "A device's state and readings, once a second"]
    display/image: [[display], [], Image, "The admitted frame, [annotated](../how-to/rviz.md). Only a launch starts this node"]
    display/markers: [[display], [], MarkerArray, "The gaze and the skills, or the next turn, for RViz"]
    robot_description: [[robot_state_publisher], [], String, "The robot's URDF. Only a launch starts this node"]
    tf_static: [[robot_state_publisher], [], TFMessage, "The fixed frames. On `hardware` it is `/tf_static`"]
  gaze:
    tf: [[robot_state_publisher], [], TFMessage, "The head's frames. On `hardware` it is `/tf`"]
    camera/camera_info: [[camera, your robot], [gate]]
    joint_states: [[your robot], [gate, trajectory, robot_state_publisher]]
    gaze/target: [[trajectory], [your robot]]
    gaze/joint_trajectory: [[trajectory], [your robot], JointTrajectory, "Each new target, for a trajectory controller"]
    colliculus/target: [[], [], "", "It stands for `gaze/target` on `external` and with a fixed camera. If there is a head to move, `trajectory` passes it on with that head's joint names and signs"]
    stimulus/screen: [[stimulus], [emulator], CompressedImage, "What the browser has drawn, for the emulated monitor"]
  explore:
    tf: [[robot_state_publisher, odometry], [], TFMessage, "The base's frames. On `hardware` it is `/tf`"]
    odom: [[odometry], [], Odometry, "The base's pose, from its wheels' angles. Only a launch starts this node"]
    joint_states: [[rovio], [odometry, robot_state_publisher]]
    cmd_vel: [[base_watchdog], [your robot, rovio]]
    base/turn: [[base], [rovio], JointState, "With a Rovio, in place of `cmd_vel`: the whole turn, as `rate` in rad/s and `duration` in s"]
    base/settled: [[base, rovio], [gate], JointState, "On a live robot, frames from this stamp on show the outcome of the turn. `whole` is 0 if that was cut short"]
    battery_state: [[rovio], [], BatteryState, "A rough share of a full charge, and whether it is charging"]
