"""A resumed run is the same run, on the same robot."""

import os
import shutil
from pathlib import Path

import pytest
import yaml

from curiobot.core.checkpoint import read_checkpoint, write_checkpoint
from curiobot.core.errors import InputError
from curiobot.jobs import make_job
from curiobot.jobs.direct import run_direct
from curiobot.nodes.bringup.launch_arguments import graph_from_arguments
from curiobot.nodes.environment import environment
from curiobot.nodes.graph import Graph, describe_graph
from curiobot.runs.params_files import params_text
from tests.bags.kit import without_plots

STORED = Path(__file__).parent / "stored"
HEAD = {"robot": "hardware", "webcam.source": "/dev/video9", "servos.port": "/dev/ttyUSB9"}


def saved(stack, values, out, namespace=None, resume=None):
    """The folder of a run on a robot, as its supervisor saves it before the first step."""
    graph = describe_graph(make_job(stack, values, None, out, resume, namespace=namespace))
    folder = Graph.from_parameters(graph.parameters(), graph.namespace).job.open_folder()
    folder.save(make_job(stack, {}).simulation().state())
    folder.close("interrupted")
    return out


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def test_a_robots_run_resumes_on_that_robot(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "61")
    first = saved("explore", {"robot": "external"}, tmp_path / "first", "my_robot")
    monkeypatch.delenv("ROS_DOMAIN_ID")
    second = saved("explore", {}, tmp_path / "second", resume=first)
    monkeypatch.delenv("ROS_DOMAIN_ID")
    assert graph_from_arguments("explore", {"resume": str(second)}).namespace == "/my_robot"
    assert environment()["ROS_DOMAIN_ID"] == os.environ["ROS_DOMAIN_ID"] == "61"

    job = make_job("explore", {}, resume=second, namespace="/my_robot/")
    for other in "other", "/":
        with pytest.raises(InputError, match="resumes only there"):
            make_job("explore", {}, resume=second, namespace=other)
        with pytest.raises(InputError, match="resumes only there"):
            describe_graph(job, other)
    with pytest.raises(InputError, match="of the robot in /my_robot"):
        make_job("explore", {}, second / "params.yaml")


@pytest.mark.parametrize(
    "name, then, now",
    [
        ("ROS_DOMAIN_ID", "61", "0"),
        ("CURIOBOT_DISCOVERY_RANGE", "LOCALHOST", "SUBNET"),
        ("CURIOBOT_WEBCAM_URL", "http://me:secret@one.invalid/video", "http://two.invalid/video"),
    ],
)
def test_another_environment_is_refused(name, then, now, tmp_path, monkeypatch):
    monkeypatch.setenv(name, then)
    first = saved("gaze", HEAD | {"webcam.source": "env" if "URL" in name else "9"}, tmp_path)
    make_job("gaze", {}, resume=first)
    assert "secret" not in str(read_checkpoint(first / "checkpoint.npz").header)
    monkeypatch.setenv(name, now)
    with pytest.raises(InputError, match=f"{name}.* may reach another robot"):
        make_job("gaze", {}, resume=first)


@pytest.mark.parametrize(
    "key, value", [("head.pan_limit", 170), ("servos.port", "/dev/ttyUSB8"), ("servos.pan.zero", 9)]
)
def test_no_file_loosens_its_limits_or_changes_its_devices(key, value, tmp_path):
    first, file = saved("gaze", HEAD, tmp_path / "first"), tmp_path / "other.yaml"
    file.write_text(params_text({key: value}))
    with pytest.raises(InputError, match=f"add --set {key}="):
        make_job("gaze", {}, file, resume=first)
    assert make_job("gaze", {key: value}, file, resume=first).plan.values()[key] == value
    file.write_text(params_text(HEAD | {"head.pan_limit": 20}))
    assert make_job("gaze", {}, file, resume=first).plan.settings.head.pan_limit == 20


def test_its_own_entries_of_a_fleets_file_apply_without_naming_it_again(tmp_path):
    first = saved("gaze", {"robot": "external"}, tmp_path / "first", "small")
    (file := tmp_path / "fleet.yaml").write_text("/small/gate: {ros__parameters: {ior.tau: 7}}")
    assert make_job("gaze", {}, file, resume=first).plan.settings.ior.tau == 7


def test_an_old_folder_must_be_told_its_robot(tmp_path):
    first = saved("explore", {"robot": "external"}, tmp_path, "my_robot")
    header, state = read_checkpoint(first / "checkpoint.npz")
    old = {key: header[key] for key in ("stack", "preset", "actions_sha256")}
    write_checkpoint(first / "checkpoint.npz", old, state)
    with pytest.raises(InputError, match="does not say which robot"):
        make_job("explore", {}, resume=first)
    for name in "/", "/lab":
        assert describe_graph(make_job("explore", {}, resume=first, namespace=name))[1] == name


def test_the_folder_holds_every_file_that_the_run_needs(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.chdir(home)
    matrix = {"rows": 3, "cols": 3, "data": [500, 0, 320, 0, 500, 240, 0, 0, 1]}
    lens = {"image_width": 640, "image_height": 480, "camera_matrix": matrix}
    lens |= {"distortion_model": "plumb_bob", "distortion_coefficients": {"data": [0] * 5}}
    Path("cal.yaml").write_text(yaml.safe_dump(lens))
    Path("film.avi").write_bytes(b"RIFF")
    shutil.copy(STORED / "v1-gaze-paper" / "scene.yaml", "shown.yaml")
    files = {"webcam.calibration": "cal.yaml", "webcam.source": "film.avi"}
    values = HEAD | files | {"stimulus.scene": "shown.yaml"}
    saved("gaze", values, tmp_path / "first")
    make_job("gaze", values, resume=tmp_path / "first")  # the same command again
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(home)
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    run = make_job("gaze", {}, resume=moved).plan.run
    for name in run.webcam.calibration, run.webcam.source, run.stimulus.scene:
        assert Path(name).is_file() and moved in Path(name).parents
    with pytest.raises(InputError, match=r"keeps its stimulus\.scene"):
        make_job("gaze", {"stimulus.scene": "buttons"}, resume=moved)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    with without_plots():
        job = make_job("gaze", {"preset": "paper", "steps": 5}, out=tmp_path_factory.mktemp("run"))
        return run_direct(job).folder.path


@pytest.mark.parametrize(
    "name, old, new, cause",
    [
        ("params.yaml", "seed: 0", "seed: 1", "had seed=0, not 1"),
        ("params.yaml", "period: 0.1", "period: 0.2", "had period"),
        ("params.yaml", "scene: scene.yaml", "scene: spheres", "had scene"),
        ("params.yaml", "robot: sim", "robot: emulator", "had robot"),
        ("params.yaml", "learning: true", "learning: false", "had learning"),
        ("scene.yaml", "button: blue", "button: red", "no longer the file"),
        ("steps.csv", "\n1,0.1,", "\n1,0.7,", "does not hold the steps"),
    ],
)
def test_an_edited_folder_is_refused(name, old, new, cause, simulated, tmp_path):
    copy = shutil.copytree(simulated, tmp_path / "copy")
    edit(copy / name, old, new)
    with pytest.raises(InputError, match=cause):
        make_job("gaze", {"steps": 9}, resume=copy).earlier_log()


def test_edits_that_change_nothing_about_its_steps_are_taken(simulated, tmp_path):
    copy = shutil.copytree(simulated, tmp_path / "copy")
    edit(copy / "params.yaml", " steps: 5", " steps: 9  # longer")
    for path in [*copy.glob("*.yaml"), copy / "steps.csv"]:
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    job = make_job("gaze", {}, resume=copy)
    assert (job.plan.run.steps, len(job.earlier_log()["step"])) == (9, 5)


@pytest.mark.parametrize("old", sorted(STORED.glob("v1-*")), ids=lambda path: path.name)
def test_an_old_folders_edited_seed_is_noticed_even_without_its_summary(old, tmp_path):
    copy = shutil.copytree(old, tmp_path / "copy", ignore=shutil.ignore_patterns("*.json"))
    edit(copy / "params.yaml", " seed: ", " seed: 7")
    with pytest.raises(InputError, match="another seed"):
        make_job(old.name.split("-")[1], {"steps": 99}, resume=copy)
