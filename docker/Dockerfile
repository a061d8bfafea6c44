# syntax=docker/dockerfile:1
# Build from the repository's root:  docker build -f docker/Dockerfile --target simulation .
# The targets are hardware, simulation (which adds Gazebo) and test (which runs the tests).

FROM mambaorg/micromamba:2.9.0 AS micromamba

FROM ros:jazzy-ros-base-noble AS system
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
COPY package.xml /tmp/curiobot/
# Ubuntu keeps only the latest version of each package, so a pinned one would soon not build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends libegl-mesa0 libgl1-mesa-dri \
    && rosdep install -y --from-paths /tmp/curiobot --ignore-src --rosdistro jazzy \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 1000 -g 1000 /opt/curiobot /opt/gazebo /work
ENV CURIOBOT_GAZEBO=/opt/gazebo PIP_NO_CACHE_DIR=1
USER 1000:1000
WORKDIR /opt/curiobot

FROM system AS gazebo
COPY --from=micromamba /bin/micromamba /usr/local/bin/micromamba
COPY Makefile ./
RUN MAMBA_ROOT_PREFIX=/tmp/mamba make gazebo && rm -rf /tmp/mamba

FROM system AS hardware
COPY --chown=1000:1000 . ./
# The executables that colcon installs run in the environment that make creates.
# hadolint ignore=SC1091
RUN . /opt/ros/jazzy/setup.bash && make setup && colcon build
ENV PATH=/opt/curiobot/.venv/bin:$PATH ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST HOME=/tmp
WORKDIR /work
ENTRYPOINT ["/bin/bash", "-c", "source /opt/curiobot/install/setup.bash && exec \"$@\"", "--"]
CMD ["curiobot", "--help"]

FROM hardware AS simulation
COPY --from=gazebo /opt/gazebo /opt/gazebo
CMD ["curiobot", "run", "gaze", "--robot", "gazebo"]

FROM simulation AS test
WORKDIR /opt/curiobot
# hadolint ignore=SC1091
RUN --network=none . install/setup.bash \
    && ros2 launch curiobot gaze.launch.py steps:=100 out:=/tmp/launched \
    && colcon test --event-handlers console_direct+ --return-code-on-test-failure
