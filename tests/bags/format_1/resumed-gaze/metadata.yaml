rosbag2_bagfile_information:
  version: 9
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 3000000000
  duration:
    nanoseconds: 1400000000
  message_count: 108
  topics_with_message_count:
  - topic_metadata:
      name: /recorded/settings
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: []
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
    message_count: 1
  - topic_metadata:
      name: /recorded/start
      type: std_msgs/msg/UInt8MultiArray
      serialization_format: cdr
      offered_qos_profiles: []
      type_description_hash: RIHS01_5687e861b8d307a5e48b7515467ae7a5fc2daf805bd0ce6d8e9e604bade9f385
    message_count: 1
  - topic_metadata:
      name: /joint_states
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: []
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
    message_count: 15
  - topic_metadata:
      name: /camera/image_raw
      type: sensor_msgs/msg/Image
      serialization_format: cdr
      offered_qos_profiles: []
      type_description_hash: RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
    message_count: 15
  - topic_metadata:
      name: /recorded/gate/view
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: []
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
    message_count: 15
  - topic_metadata:
      name: /recorded/reward/event
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: []
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
    message_count: 15
  - topic_metadata:
      name: /recorded/actor_critic/critique
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: []
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
    message_count: 15
  - topic_metadata:
      name: /recorded/gaze/target
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: []
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
    message_count: 15
  - topic_metadata:
      name: /recorded/gate/admission
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: []
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
    message_count: 15
  - topic_metadata:
      name: /recorded/checkpoint
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: []
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
    message_count: 1
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - bag_0.mcap
  files:
  - path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 3000000000
    duration:
      nanoseconds: 1400000000
    message_count: 108
  custom_data: {}
  ros_distro: jazzy
