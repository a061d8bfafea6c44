PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# A machine with ROS 2 sourced keeps its own rclpy, and the NumPy 1 that ROS was built against.
ifdef ROS_DISTRO
SYSTEM := --system-site-packages
INSTALL := -e '.[dev]' 'numpy<2'
else
INSTALL := -c constraints.txt -e '.[ros,dev]'
endif

.PHONY: setup demo test lint bench

setup: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(SYSTEM) $(VENV)
	touch $(VENV)/COLCON_IGNORE
	$(BIN)/python -m pip install --quiet $(INSTALL)
	touch $@

demo: setup
	$(BIN)/curiobot demo

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	tests/loopback $(BIN)/python -m pytest -n 2 --dist worksteal
