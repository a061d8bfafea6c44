"""Scenes that include a user's SDF files, as far as no Gazebo is needed."""

import math
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from curiobot.core.errors import InputError
from curiobot.jobs import make_job, make_plan
from curiobot.worlds.gaze.scene import load_gaze_scene
from curiobot.worlds.gaze_env import GazeEnv
from curiobot.worlds.gazebo.includes import add_includes
from curiobot.worlds.gazebo.sdf import WorldFile
from curiobot.worlds.gazebo.settings import GazeboSettings
from curiobot.worlds.pool.scene import load_pool_scene
from curiobot.worlds.pool_env import PoolEnv
from curiobot.worlds.scene_files import Include
from tests.worlds.models import model, sdf, write_poster, write_room

BALL = "<sphere><radius>1</radius></sphere>"
FUEL = "https://fuel.example.org/1.0/Someone/models/Poster"


@pytest.fixture
def scene(tmp_path, monkeypatch):
    write_poster(tmp_path / "models")
    monkeypatch.setenv("GZ_SIM_RESOURCE_PATH", f"{tmp_path}/nothing:{tmp_path}/models")
    monkeypatch.setenv("GZ_FUEL_CACHE_PATH", str(tmp_path / "fuel"))
    (folder := tmp_path / "mine").mkdir()
    write_room(folder)
    (folder / "scene.yaml").write_text("include: [{uri: room.sdf}]")
    return folder / "scene.yaml"


def stored(scene, folder):
    folder.mkdir()
    values = scene.stored_in(folder)
    return values, {at.name: at.read_bytes() for at in (folder / "include").iterdir()}


def placed(folder, includes, **settings):
    world = WorldFile(folder, "test", GazeboSettings(**settings))
    world.light((0, 0, 0), None, 1)
    world.ground()
    add_includes(world, includes)
    return {at.findtext("name"): at for at in world.element.findall("include")}


@pytest.mark.parametrize("load", [load_gaze_scene, load_pool_scene])
def test_a_stored_scene_needs_none_of_the_user_s_files_and_is_the_same(scene, tmp_path, load):
    values, files = stored(load(scene), tmp_path / "run")
    assert set(files) == {"room.sdf", "poster.sdf", "poster.obj", "poster.mtl", "blue_ink.png"}
    assert b"map_Kd blue_ink.png" in files["poster.mtl"]
    assert not any(b"://" in text or bytes(tmp_path) in text for text in files.values())
    for folder in "models", "mine":
        shutil.rmtree(tmp_path / folder)
    (tmp_path / "run/scene.yaml").write_text(f"include: {values['include']}")
    assert stored(load(tmp_path / "run/scene.yaml"), tmp_path / "again") == (values, files)


def test_a_scene_that_includes_nothing_is_stored_as_it_always_was(tmp_path):
    assert "include" not in load_pool_scene("pool").stored_in(tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_model_of_fuel_is_taken_only_once_the_user_has_downloaded_it(scene, tmp_path):
    scene.write_text(f"include: [{{uri: '{FUEL}'}}]")
    with pytest.raises(InputError, match=r"downloads nothing.*gz fuel download"):
        load_gaze_scene(scene)
    kept = tmp_path / "fuel/fuel.example.org/someone/models/poster"
    for version in "9", "10":
        shutil.copytree(tmp_path / "models/poster", kept / version)
    assert load_gaze_scene(scene).include[0].uri == str(kept / "10/model.sdf")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<sdf>\n<model></sdf>", r"room\.sdf is not well-formed XML: mismatched tag: line 2"),
        ("", "not well-formed"),
        ('<robot name="urdf"/>', "is no SDF world, model"),
        (sdf(model("m", "<mesh><uri>gone.dae</uri></mesh>")), r"room\.sdf: there is no .*gone"),
        (sdf(model("m", f"<mesh><uri>{FUEL}/1/files/a.dae</uri></mesh>")), "downloads nothing"),
        (sdf("<world><include><uri>model://sofa</uri></include></world>"), "GZ_SIM_RESOURCE_PATH"),
        (sdf("<world><include><uri>..</uri></include></world>"), "it has no model.sdf"),
        (sdf("<world><include/></world>"), "has no <uri>"),
        (sdf("<model><include><uri>room.sdf</uri></include></model>"), "includes itself"),
        (sdf('<model><plugin filename="./mine.so"/></model>'), "without a path"),
    ],
)
def test_a_bad_file_is_named(scene, text, cause):
    scene.with_name("room.sdf").write_text(text)
    with pytest.raises(InputError, match=rf"scene\.yaml: include\[0\]: .*{cause}"):
        load_gaze_scene(scene)


def test_whatever_cannot_show_an_included_file_says_so(scene):
    for stack, env in ("gaze", GazeEnv), ("explore", PoolEnv):
        for robot in "sim", "emulator":
            with pytest.raises(InputError, match=f"room.sdf, which the {robot} robot cannot show"):
                make_plan(stack, {"robot": robot, "scene": str(scene)})
        with pytest.raises(InputError, match="only --robot gazebo"):
            env(scene)
    with pytest.raises(InputError, match="the stimulus page cannot show"):
        make_job("gaze", {"robot": "external", "stimulus.scene": str(scene)})


def test_names_that_are_taken_change_and_poses_follow_them(tmp_path):
    above = model("lamp", BALL).replace("<pose>", '<pose relative_to="ground">')
    (path := tmp_path / "w.sdf").write_text(sdf(f"<world>{model('ground', BALL)}{above}</world>"))
    entries = placed(tmp_path, [Include(uri=str(path))] * 2)
    frames = {name: at.find("pose").get("relative_to") for name, at in entries.items()}
    assert frames == {"ground_2": None, "lamp": "ground_2", "ground_3": None, "lamp_2": "ground_3"}


def test_lock_step_refuses_what_would_move_by_itself(tmp_path):
    (path := tmp_path / "w.sdf").write_text(sdf('<world><actor name="walker"/></world>'))
    with pytest.raises(InputError, match=r"w\.sdf has a moving <actor>, so set gazebo\.free_run"):
        placed(tmp_path, [Include(uri=str(path))])


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.floats(-360, 360), st.tuples(*[st.floats(-1.5, 1.5)] * 3))
def test_a_world_is_moved_whole_however_its_poses_are_written(tmp_path_factory, yaw, rpy):
    folder, turn = tmp_path_factory.mktemp("poses"), Rotation.from_euler("xyz", rpy)
    forms = {
        "": (rpy, lambda at: Rotation.from_euler("xyz", at)),
        'degrees="true"': (np.degrees(rpy), lambda at: Rotation.from_euler("xyz", at, True)),
        'rotation_format="quat_xyzw"': (turn.as_quat(), Rotation.from_quat),
    }
    models = [
        f'<model name="m"><pose {form}>1 2 3 {" ".join(map(str, values))}</pose></model>'
        for form, (values, _) in forms.items()
    ]
    (folder / "w.sdf").write_text(sdf(f"<world>{''.join(models)}</world>"))
    entries = placed(folder, [Include(uri=str(folder / "w.sdf"), xyz=(4, 5, 6), yaw=yaw)])
    moved = Rotation.from_euler("z", math.radians(yaw))
    for entry, (_, rotation) in zip(entries.values(), forms.values(), strict=True):
        pose = np.array(entry.findtext("pose").split(), float)
        assert pose[:3] == pytest.approx(np.add(moved.apply([1, 2, 3]), [4, 5, 6]))
        assert rotation(pose[3:]).as_matrix() == pytest.approx((moved * turn).as_matrix(), abs=1e-9)
