<?xml version="1.0"?>
<dialog name="quick_start" show_again="false"/>
<window>
  <width>1200</width>
  <height>700</height>
  <dialog_on_exit>false</dialog_on_exit>
</window>
<plugin filename="MinimalScene" name="World">
  <gz-gui>
    <property type="bool" key="showTitleBar">false</property>
    <property type="string" key="state">docked</property>
  </gz-gui>
  <engine>ogre2</engine>
  <scene>scene</scene>
  <ambient_light>1 1 1</ambient_light>
  <background_color>0.2 0.2 0.2</background_color>
  <camera_pose>{pose}</camera_pose>
  <camera_clip><near>0.01</near><far>{far}</far></camera_clip>
</plugin>
<plugin filename="GzSceneManager" name="Scene manager">
  <gz-gui>
    <property type="bool" key="showTitleBar">false</property>
    <property type="string" key="state">floating</property>
    <property type="double" key="width">5</property>
    <property type="double" key="height">5</property>
  </gz-gui>
</plugin>
<plugin filename="InteractiveViewControl" name="Mouse control">
  <gz-gui>
    <property type="bool" key="showTitleBar">false</property>
    <property type="string" key="state">floating</property>
    <property type="double" key="width">5</property>
    <property type="double" key="height">5</property>
  </gz-gui>
</plugin>
<plugin filename="ImageDisplay" name="Camera">
  <gz-gui>
    <title>Camera</title>
    <property type="string" key="state">docked</property>
  </gz-gui>
  <topic>{topic}</topic>
  <topic_picker>false</topic_picker>
</plugin>
