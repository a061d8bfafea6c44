import pytest

from tests.bags.kit import assert_verified, record, small_scene, verify


@pytest.mark.parametrize("stack", ["gaze", "explore"])
def test_a_gazebo_run_comes_out_again(stack, tmp_path):
    values = {"robot": "gazebo", "gazebo.timeout": 120, "scene": small_scene(stack, tmp_path)}
    record(stack, values | {"step_timeout": 150, "steps": 25}, tmp_path / "run")
    assert_verified(verify(tmp_path / "run", tmp_path / "out"), tmp_path / "run")
