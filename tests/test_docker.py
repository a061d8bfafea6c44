"""What can be checked of docker/ without a Docker engine."""

import re
from pathlib import Path

import pytest
import yaml

from curiobot.cli.runner import parse_changes
from curiobot.devices.addresses import ROVIO_LOGIN
from curiobot.jobs import make_plan
from curiobot.runs.params_files import read_params
from curiobot.stacks import find_stack

DOCKER = Path(__file__).parents[1] / "docker"
DOCKERFILE = (DOCKER / "Dockerfile").read_text()
SERVICES = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]


@pytest.mark.parametrize("service", SERVICES.values(), ids=SERVICES)
def test_a_service_builds_a_known_target_and_has_no_privileges(service):
    assert service["build"]["target"] in re.findall(r"^FROM \S+ AS (\w+)", DOCKERFILE, re.M)
    assert not {"privileged", "cap_add", "ports"} & service.keys()
    assert service.get("network_mode") != "host"
    assert re.findall(r":-(\d+)", service["user"]) == ["1000", "1000"]


def test_the_head_needs_a_calibration_and_gets_the_devices_of_the_example_file():
    service = SERVICES["pan-tilt"]
    example = read_params(DOCKER.parent / "config" / "hardware-head.yaml", find_stack("gaze"))
    passed = {device.rsplit(":", 1)[1] for device in service["devices"]}
    assert passed == {example["webcam.source"], example["servos.port"]}
    assert service["command"][-2:] == ["--params", "runs/calibrated.yaml"]
    assert service["profiles"] == ["hardware"]


def test_the_rovio_gets_its_address_and_login():
    service = SERVICES["rovio"]
    _, _, stack, _, robot, _, change = service["command"]
    changes = parse_changes([change.replace("${ROVIO:-}", "rovio.example")], {"robot": robot})
    assert make_plan(stack, changes).run.rovio.address == "rovio.example"
    assert service["environment"] == [ROVIO_LOGIN]
    assert service["profiles"] == ["hardware"]
