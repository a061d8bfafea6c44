<?xml version="1.0"?>
<robot name="pan_tilt">
  <material name="black">
    <color rgba="0.1 0.1 0.1 1" />
  </material>
  <material name="grey">
    <color rgba="0.6 0.6 0.6 1" />
  </material>
  <material name="blue">
    <color rgba="0 0.45 0.7 1" />
  </material>
  <link name="base_link">
    <visual>
      <origin xyz="0 0 0.005" />
      <geometry>
        <cylinder radius="0.06" length="0.01" />
      </geometry>
      <material name="grey" />
    </visual>
    <visual>
      <origin xyz="0 0 0.03" />
      <geometry>
        <box size="0.05 0.032 0.04" />
      </geometry>
      <material name="black" />
    </visual>
  </link>
  <joint name="base_inertia_joint" type="fixed">
    <parent link="base_link" />
    <child link="base_inertia" />
    <origin xyz="0 0 0" />
  </joint>
  <link name="base_inertia">
    <inertial>
      <mass value="0.5" />
      <inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="pan_joint" type="revolute">
    <parent link="base_link" />
    <child link="pan_link" />
    <origin xyz="0 0 0.05" />
    <axis xyz="0 0 1" />
    <limit lower="-0.8203047484373349" upper="0.8203047484373349" effort="1.5" velocity="6" />
    <dynamics damping="0.1" />
  </joint>
  <link name="pan_link">
    <inertial>
      <mass value="0.08" />
      <inertia ixx="2e-4" iyy="2e-4" izz="2e-4" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <origin xyz="0 0.015 0.002" />
      <geometry>
        <box size="0.03 0.11 0.004" />
      </geometry>
      <material name="grey" />
    </visual>
    <visual>
      <origin xyz="0 0.052 0.035" />
      <geometry>
        <box size="0.032 0.036 0.07" />
      </geometry>
      <material name="black" />
    </visual>
  </link>
  <joint name="tilt_joint" type="revolute">
    <parent link="pan_link" />
    <child link="tilt_link" />
    <origin xyz="0 0 0.05" />
    <axis xyz="0 1 0" />
    <limit lower="-0.9075712110370514" upper="0.9075712110370514" effort="1.5" velocity="6" />
    <dynamics damping="0.1" />
  </joint>
  <link name="tilt_link">
    <inertial>
      <mass value="0.02" />
      <inertia ixx="2e-4" iyy="2e-4" izz="2e-4" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <origin xyz="-0.012 0.032 0" />
      <geometry>
        <box size="0.04 0.004 0.02" />
      </geometry>
      <material name="grey" />
    </visual>
  </link>
  <joint name="camera_joint" type="fixed">
    <parent link="tilt_link" />
    <child link="camera_link" />
    <origin xyz="0 0 0" />
  </joint>
  <link name="camera_link">
    <inertial>
      <mass value="0.05" />
      <inertia ixx="2e-5" iyy="2e-5" izz="2e-5" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <origin xyz="-0.02 0 0" />
      <geometry>
        <box size="0.03 0.06 0.03" />
      </geometry>
      <material name="black" />
    </visual>
    <visual>
      <origin xyz="-0.005 0 0" rpy="0 1.5707963268 0" />
      <geometry>
        <cylinder radius="0.01" length="0.01" />
      </geometry>
      <material name="blue" />
    </visual>
  </link>
  <joint name="camera_optical_joint" type="fixed">
    <parent link="camera_link" />
    <child link="camera_optical" />
    <origin xyz="0 0 0" rpy="-1.5707963268 0 -1.5707963268" />
  </joint>
  <link name="camera_optical" />
</robot>
