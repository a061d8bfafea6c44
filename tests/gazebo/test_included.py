"""A user's SDF files, and a world that comes with Gazebo, in a run."""

import shutil

import numpy as np
import pytest

from curiobot.core.errors import InputError
from curiobot.jobs import make_job, make_plan
from curiobot.jobs.direct import run_direct
from tests.worlds.models import model, sdf, write_poster, write_room

GAZEBO = {"robot": "gazebo", "gazebo.timeout": 120, "gazebo.reuse_frames": False}
SCENES = {
    "gaze": "camera: {width: 160, height: 120}\n",
    "explore": "pool: {height: 0}\nrobot: {heading: 0}\nlighting: {variation: 0, dips: 0}\n",
}


def values(folder, stack, include="{uri: room.sdf}"):
    (folder / "scene.yaml").write_text(f"{SCENES[stack]}include: [{include}]")
    return GAZEBO | {"scene": str(folder / "scene.yaml")}


def where(image, channel):
    """The rows and columns of the pixels that are plainly red (0), green (1) or blue (2)."""
    others = np.delete(image, channel, axis=2).max(axis=2)
    return np.argwhere(image[..., channel].astype(int) - others > 40)


@pytest.mark.parametrize("free", [False, True], ids=["lock-step", "free-running"])
@pytest.mark.parametrize("stack", SCENES)
def test_a_world_is_seen_and_its_ball_falls_only_when_free_running(
    tmp_path, monkeypatch, stack, free
):
    monkeypatch.setenv("GZ_SIM_RESOURCE_PATH", str(write_poster(tmp_path / "models").parent))
    write_room(tmp_path)
    world = make_plan(stack, values(tmp_path, stack) | {"gazebo.free_running": free}).world()
    first, *_, last = ((world.advance if free else world.sense)()["image"] for _ in range(6))
    world.server.close()
    assert where(last, 2)[:, 1].mean() == pytest.approx(80, abs=4)  # the poster's texture
    if not free:
        assert where(last, 0)[:, 1].mean() == pytest.approx(80 - 0.3 * world.intrinsics.fx, abs=3)
        assert np.array_equal(first, last)
    elif stack == "gaze":  # there is no floor
        assert not len(where(last, 0))


def test_a_run_in_one_of_gazebo_s_own_worlds_resumes_from_its_folder_alone(gazebo, tmp_path):
    shipped = next(gazebo.prefix.glob("**/share/gz/gz-sim*/worlds/shapes.sdf"))
    (mine := tmp_path / "mine").mkdir()
    shutil.copy(shipped, mine)
    given = values(mine, "explore", "{uri: shapes.sdf, xyz: [3, 0, 0]}")

    log = make_job("explore", given | {"steps": 30}).simulation().run()
    run_direct(make_job("explore", given | {"steps": 15}, out=tmp_path / "half"), lambda _: None)
    shutil.rmtree(mine)
    rest = make_job("explore", {"steps": 30}, resume=tmp_path / "half").simulation().run()
    assert log["red"].any()  # its box
    for column, later in rest.items():
        assert np.array_equal(later, log[column][15:], equal_nan=True)


def test_what_gazebo_s_parser_refuses_stops_a_run_before_it_has_a_folder(tmp_path):
    (tmp_path / "room.sdf").write_text(sdf(model("m", "<sphere><radius>big</radius></sphere>")))
    with pytest.raises(InputError, match=r"cannot read what the scene includes.*big"):
        make_job("gaze", values(tmp_path, "gaze"), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_mesh_that_cannot_be_loaded_is_not_passed_over(tmp_path):
    (tmp_path / "room.sdf").write_text(sdf(model("m", "<mesh><uri>torn.dae</uri></mesh>")))
    (tmp_path / "torn.dae").write_text("<COLLADA")
    with pytest.raises(InputError, match="cannot show what the scene includes"):
        make_plan("gaze", values(tmp_path, "gaze")).world().sense()
