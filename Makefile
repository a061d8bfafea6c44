PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EXPLAUTO_VENV ?= .venv-explauto
EXPLAUTO_PIP := $(EXPLAUTO_VENV)/bin/python -m pip install --quiet
# A machine with ROS 2 sourced keeps its own rclpy, and the NumPy 1 that ROS was built against.
ifdef ROS_DISTRO
SYSTEM := --system-site-packages
INSTALL := -e '.[dev,cluster]' 'numpy<2'
else
INSTALL := -c constraints.txt -e '.[ros,dev,cluster]'
endif
# Where curiobot looks for Gazebo, and the first conda that there is to install it with.
GAZEBO := $(or $(CURIOBOT_GAZEBO),$(or $(XDG_DATA_HOME),$(HOME)/.local/share)/curiobot/gazebo)
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda)

.PHONY: setup gazebo demo test lint bench

setup: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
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
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	tests/loopback $(BIN)/python -m pytest -n 2 --dist worksteal

# A peer that needs old libraries, and Python 3.11 at most. With a later one it is left out.
$(EXPLAUTO_VENV)/installed:
	if $(PYTHON) -c 'import sys; sys.exit(sys.version_info >= (3, 12))'; then \
		$(PYTHON) -m venv $(EXPLAUTO_VENV) && touch $(EXPLAUTO_VENV)/COLCON_IGNORE && \
		$(EXPLAUTO_PIP) numpy==1.23.5 scipy==1.11.4 'scikit-learn<1.6' 'matplotlib<3.9' \
			setuptools==57.5.0 wheel && \
		$(EXPLAUTO_PIP) --no-build-isolation explauto==1.4.0 && touch $@; \
	fi

bench: setup $(EXPLAUTO_VENV)/installed
	$(BIN)/python -m pip install --quiet -c constraints.txt minigng minisom
	EXPLAUTO_VENV=$(EXPLAUTO_VENV) tests/loopback $(BIN)/python -m benchmarks
