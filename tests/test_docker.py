"""What can be checked of docker/ without a Docker engine."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

from curiobot.cli.runner import parse_changes
from curiobot.devices.addresses import ROVIO_LOGIN
from curiobot.runs.plan import make_plan

DOCKER = Path(__file__).parents[1] / "docker"
DOCKERFILE = (DOCKER / "Dockerfile").read_text()
SERVICES = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]


@pytest.mark.parametrize("service", SERVICES.values(), ids=SERVICES)
def test_a_service_builds_a_known_target_and_has_no_privileges(service):
    assert service["build"]["target"] in re.findall(r"^FROM \S+ AS (\w+)", DOCKERFILE, re.M)
    assert not {"privileged", "cap_add", "ports"} & service.keys()
    assert service.get("network_mode") != "host"
    assert re.findall(r":-(\d+)", service["user"]) == ["1000", "1000"]


@pytest.mark.parametrize("name", ["pan-tilt", "rovio"])
def test_the_hardware_commands_give_real_settings_and_start_only_when_named(name):
    service = SERVICES[name]
    words = service["command"]
    words = shlex.split(words) if isinstance(words, str) else words
    changes = [word.replace("${ROVIO:-}", "rovio.example") for word in words if "=" in word]
    run = make_plan(words[2], parse_changes(changes, {"robot": words[4]})).run
    passed = {device.rsplit(":", 1)[1] for device in service.get("devices", [])}
    assert passed == {run.webcam.source, run.servos.port} - {""}
    assert service.get("environment", []) == [ROVIO_LOGIN] * bool(run.rovio.address)
    assert service["profiles"] == ["hardware"]
