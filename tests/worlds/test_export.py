"""`curiobot export`, as far as no Gazebo is needed."""

from pathlib import Path
from xml.etree.ElementTree import parse

import pytest
import yaml

from curiobot.cli.export import export
from curiobot.core.errors import InputError
from curiobot.jobs import make_job
from tests.worlds.models import write_poster, write_room

WORLDS = Path(__file__).parents[2] / "config" / "worlds"


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize(("stack", "scene"), [("gaze", "spheres"), ("explore", "pool")])
def test_the_papers_worlds_are_current_and_their_parameters_start_a_run(tmp_path, stack, scene):
    export(stack, scene, tmp_path)
    remake = f"delete it, and run: curiobot export {stack} --out config/worlds/{scene}"
    assert contents(WORLDS / scene) == contents(tmp_path), remake
    run = make_job(stack, {}, tmp_path / "params.yaml").plan.run
    assert (run.robot, run.use_sim_time) == ("external", True)
    bridged = yaml.safe_load((tmp_path / "bridge.yaml").read_text())
    taken = [entry["gz_topic_name"] for entry in bridged if entry["direction"] == "ROS_TO_GZ"]
    assert taken == [parse(tmp_path / "robot.sdf").findtext("model/plugin/topic")]


@pytest.mark.parametrize(
    ("stack", "scene", "left_out"),
    [("gaze", "room", "video and flicker"), ("explore", "pool-tv", "a TV keeps its first (tv)")],
)
def test_a_world_names_only_files_beside_it_and_says_what_it_lacks(
    tmp_path, capsys, stack, scene, left_out
):
    export(stack, scene, tmp_path)
    world = parse(tmp_path / "world.sdf")
    named = {at.text for at in world.iter() if at.tag.endswith(("uri", "_map", "filename"))}
    assert named == {at.name for at in tmp_path.iterdir() if at.suffix in (".obj", ".png")}
    assert left_out in capsys.readouterr().out
    assert left_out in (tmp_path / "world.sdf").read_text()


def test_what_a_scene_includes_comes_along(tmp_path, capsys):
    write_poster(tmp_path)
    (tmp_path / "scene.yaml").write_text(f"include: [{{uri: {write_room(tmp_path).name}}}]")
    export("explore", str(tmp_path / "scene.yaml"), out := tmp_path / "out")
    uris = [at.text for at in parse(out / "world.sdf").findall("world/include/uri")]
    assert len(uris) == 2 and all((out / "include" / uri).is_file() for uri in uris)
    assert f"GZ_SIM_RESOURCE_PATH={out}/include gz sim" in capsys.readouterr().out


def test_nothing_is_overwritten_and_a_refused_scene_leaves_nothing(tmp_path):
    (tmp_path / "scene.yaml").write_text("backdrop: {source: traffic}")
    with pytest.raises(InputError, match="never overwritten"):
        export("gaze", None, tmp_path)
    with pytest.raises(InputError, match="put a video on a screen"):
        export("gaze", str(tmp_path / "scene.yaml"), tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["scene.yaml"]
