VENV ?= .venv
WINDOWS := $(filter Windows_NT,$(OS))
BIN := $(VENV)/$(if $(WINDOWS),Scripts,bin)
EXPLAUTO_VENV ?= .venv-explauto
EXPLAUTO_PIP := $(EXPLAUTO_VENV)/bin/python -m pip install --quiet
RND_VENV ?= .venv-rnd
KILTED_VENV ?= .venv-kilted
# With ROS 2 sourced, the environment keeps the Python, the rclpy and the major version of NumPy
# that ROS was built with.
ifdef ROS_DISTRO
PYTHON ?= $(or $(shell sed -n '1s/^.!//p' "$$(command -v ros2)" 2>/dev/null),python3)
SYSTEM := --system-site-packages
NUMPY = $(shell $(PYTHON) -c 'import numpy; print(numpy.__version__.split(".")[0])')
INSTALL = -e '.[dev,cluster,mazes]' 'numpy==$(NUMPY).*'
else
PYTHON ?= $(if $(WINDOWS),python,python3)
# ROS 2 has wheels only for these. Elsewhere curiobot is installed alone, and runs direct.
NO_WHEELS := $(shell $(PYTHON) -c "import platform as p, sys; \
	wheels = (p.system(), p.machine()) == ('Linux', 'x86_64') and sys.version_info < (3, 14); \
	wheels or print(p.system(), p.machine(), 'with Python', p.python_version())")
INSTALL := $(if $(NO_WHEELS),-e .,-c constraints.txt -e '.[ros,dev,cluster,mazes]')
endif
# Where curiobot looks for Gazebo, and the first conda that there is to install it with.
GAZEBO := $(or $(CURIOBOT_GAZEBO),$(or $(XDG_DATA_HOME),$(HOME)/.local/share)/curiobot/gazebo)
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda)

.PHONY: setup same-ros gazebo demo test test-kilted lint bench

setup: $(VENV)/installed

same-ros:
	@if grep -qsx 'include-system-site-packages = $(if $(SYSTEM),false,true)' $(VENV)/pyvenv.cfg; then \
		echo "$(VENV) was made $(if $(SYSTEM),without ROS sourced: remove it,with ROS sourced: source ROS), and try again" >&2; \
		exit 1; \
	fi

$(VENV)/installed: pyproject.toml setup.py constraints.txt | same-ros
	$(if $(NO_WHEELS),@echo "ROS 2 has no wheels for $(NO_WHEELS). Installing without it: runs will be direct.")
	$(PYTHON) -m venv $(SYSTEM) $(VENV)
	touch $(VENV)/COLCON_IGNORE
	$(BIN)/python -m pip install --quiet $(INSTALL)
	touch $@

gazebo:
	@if "$(GAZEBO)/bin/python3" -I -c 'import gz.sim, gz.transport' 2>/dev/null; then \
		echo "Gazebo is in $(GAZEBO)"; \
	elif [ -z "$(CONDA)" ]; then \
		echo "make gazebo needs micromamba, mamba or conda on the PATH" >&2; exit 1; \
	elif [ ! -d "$(GAZEBO)/conda-meta" ] && [ -n "$$(ls -A "$(GAZEBO)" 2>/dev/null)" ]; then \
		echo "$(GAZEBO) holds something else; set CURIOBOT_GAZEBO to a new folder" >&2; exit 1; \
	else \
		verb=$$([ -d "$(GAZEBO)/conda-meta" ] && echo install || echo create); \
		"$(CONDA)" $$verb --yes --quiet --prefix "$(GAZEBO)" --override-channels -c conda-forge \
			python=3.11 gz-sim=10 gz-transport-python gz-msgs-python gz-math-python sdformat-python; \
	fi

demo: setup
	$(BIN)/curiobot demo

lint: setup
	$(if $(NO_WHEELS),$(error The tests need ROS 2: source it or use x86-64 Linux))
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Three workers suit two cores, since about half of the time goes on waiting for robots.
test: lint
	tests/loopback $(BIN)/python -m pytest -n 3 --dist worksteal

$(KILTED_VENV)/installed: pyproject.toml setup.py constraints.txt constraints-kilted.txt
	$(PYTHON) -m venv $(KILTED_VENV)
	touch $(KILTED_VENV)/COLCON_IGNORE
	$(KILTED_VENV)/bin/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	$(KILTED_VENV)/bin/python -m pip install --quiet -c constraints-kilted.txt \
		'ros-kilted-rclpy[fastrtps]' ros-kilted-common-interfaces
	touch $@

# The node tests that lean most on rclpy and the middleware, on Kilted's wheels and Fast DDS 3.
KILTED_TESTS := environment external hosting leftovers matching messages participant running
test-kilted: $(KILTED_VENV)/installed
	tests/loopback $(KILTED_VENV)/bin/python -m pytest -n 3 --dist worksteal \
		$(KILTED_TESTS:%=tests/nodes/test_%.py)

# A peer that needs old libraries, and Python 3.11 at most. With a later one it is left out.
$(EXPLAUTO_VENV)/installed:
	if $(PYTHON) -c 'import sys; sys.exit(sys.version_info >= (3, 12))'; then \
		$(PYTHON) -m venv $(EXPLAUTO_VENV) && touch $(EXPLAUTO_VENV)/COLCON_IGNORE && \
		$(EXPLAUTO_PIP) numpy==1.23.5 scipy==1.11.4 'scikit-learn<1.6' 'matplotlib<3.9' \
			setuptools==57.5.0 wheel && \
		$(EXPLAUTO_PIP) --no-build-isolation explauto==1.4.0 && touch $@; \
	fi

# PPO with RND. RLeXplore pins old libraries, of which its rewards need only pynvml.
$(RND_VENV)/installed:
	$(PYTHON) -m venv $(RND_VENV) && touch $(RND_VENV)/COLCON_IGNORE
	$(RND_VENV)/bin/python -m pip install --quiet torch==2.13.0 stable-baselines3==2.9.2 termcolor pynvml==11.5.0
	$(RND_VENV)/bin/python -m pip install --quiet --no-deps rllte-core==1.0.1
	touch $@

bench: setup $(EXPLAUTO_VENV)/installed $(RND_VENV)/installed
	$(BIN)/python -m pip install --quiet -c constraints.txt minigng minisom
	EXPLAUTO_VENV=$(EXPLAUTO_VENV) RND_VENV=$(RND_VENV) tests/loopback $(BIN)/python -m benchmarks
