import pytest

from tests.bags.kit import assert_verified, record, small_scene, verify


@pytest.mark.parametrize("mode", ["lock-step", "free-running"])
@pytest.mark.parametrize("stack", ["gaze", "explore"])
def test_a_gazebo_run_comes_out_again(stack, mode, tmp_path):
    values = {"robot": "gazebo", "gazebo.timeout": 120, "scene": small_scene(stack, tmp_path)}
    if mode == "free-running":
        values |= {"gazebo.free_running": True, "gazebo.speed": 10}
        values |= {"gazebo.frame_rate": 2, "steps": 8} if stack == "explore" else {}
    record(stack, {"step_timeout": 150, "steps": 25} | values, tmp_path / "run")
    assert_verified(verify(tmp_path / "run", tmp_path / "out"), tmp_path / "run")
