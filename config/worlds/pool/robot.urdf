<?xml version="1.0"?>
<robot name="rovio">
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
      <origin xyz="0 0 0.0425" />
      <geometry>
        <cylinder radius="0.08" length="0.045" />
      </geometry>
      <material name="black" />
    </visual>
    <visual>
      <origin xyz="0.0288 0.0498 0.04" rpy="0 0 1.0472" />
      <geometry>
        <box size="0.115 0.07 0.035" />
      </geometry>
      <material name="black" />
    </visual>
    <visual>
      <origin xyz="0.0288 -0.0498 0.04" rpy="0 0 -1.0472" />
      <geometry>
        <box size="0.115 0.07 0.035" />
      </geometry>
      <material name="black" />
    </visual>
    <visual>
      <origin xyz="-0.0575 0 0.04" rpy="0 0 3.1416" />
      <geometry>
        <box size="0.115 0.07 0.035" />
      </geometry>
      <material name="black" />
    </visual>
    <visual>
      <origin xyz="-0.075 0 0.077" rpy="0 -0.4 0" />
      <geometry>
        <box size="0.11 0.04 0.015" />
      </geometry>
      <material name="grey" />
    </visual>
  </link>
  <joint name="base_inertia_joint" type="fixed">
    <parent link="base_link" />
    <child link="base_inertia" />
    <origin xyz="0 0 0" />
  </joint>
  <link name="base_inertia">
    <inertial>
      <origin xyz="0 0 0.04" />
      <mass value="1.5" />
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="left_wheel_joint" type="continuous">
    <parent link="base_link" />
    <child link="left_wheel" />
    <origin xyz="0.065 0.112583 0.03" rpy="0 1.5707963268 1.047197551" />
    <axis xyz="0 0 1" />
    <limit effort="0.3" velocity="30" />
  </joint>
  <link name="left_wheel">
    <inertial>
      <mass value="0.08" />
      <inertia ixx="4e-5" iyy="4e-5" izz="4e-5" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" />
      <geometry>
        <cylinder radius="0.03" length="0.025" />
      </geometry>
      <material name="grey" />
    </visual>
    <collision>
      <geometry>
        <sphere radius="0.03" />
      </geometry>
    </collision>
  </link>
  <joint name="right_wheel_joint" type="continuous">
    <parent link="base_link" />
    <child link="right_wheel" />
    <origin xyz="0.065 -0.112583 0.03" rpy="0 1.5707963268 -1.047197551" />
    <axis xyz="0 0 1" />
    <limit effort="0.3" velocity="30" />
  </joint>
  <link name="right_wheel">
    <inertial>
      <mass value="0.08" />
      <inertia ixx="4e-5" iyy="4e-5" izz="4e-5" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" />
      <geometry>
        <cylinder radius="0.03" length="0.025" />
      </geometry>
      <material name="grey" />
    </visual>
    <collision>
      <geometry>
        <sphere radius="0.03" />
      </geometry>
    </collision>
  </link>
  <joint name="rear_wheel_joint" type="continuous">
    <parent link="base_link" />
    <child link="rear_wheel" />
    <origin xyz="-0.13 0 0.03" rpy="0 1.5707963268 3.141592654" />
    <axis xyz="0 0 1" />
    <limit effort="0.3" velocity="30" />
  </joint>
  <link name="rear_wheel">
    <inertial>
      <mass value="0.08" />
      <inertia ixx="4e-5" iyy="4e-5" izz="4e-5" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <origin xyz="0 0 0" />
      <geometry>
        <cylinder radius="0.03" length="0.025" />
      </geometry>
      <material name="grey" />
    </visual>
    <collision>
      <geometry>
        <sphere radius="0.03" />
      </geometry>
    </collision>
  </link>
  <joint name="camera_joint" type="fixed">
    <parent link="base_link" />
    <child link="camera_link" />
    <origin xyz="0 0 0.1" />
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
