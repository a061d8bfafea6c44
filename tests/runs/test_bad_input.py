"""Each mistake gets one message that names it, status 2, and no run folder."""

import sys
from unicodedata import normalize

import pytest

from curiobot.cli import main
from curiobot.core.yaml_files import MAX_BYTES
from curiobot.jobs import make_job
from curiobot.nodes.bringup.launch_arguments import graph_from_arguments
from curiobot.worlds.scene_files import BUILT_IN

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(9))


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def refusal(words, text=None):
        if text is not None:
            (tmp_path / "file.yaml").write_bytes(text.encode("latin-1"))
        monkeypatch.setattr(sys, "argv", ["curiobot", *words.split()])
        with pytest.raises(SystemExit) as end:
            main()
        assert end.value.code == 2 and not (tmp_path / "runs").exists()
        [line] = capsys.readouterr().err.splitlines()
        return line

    return refusal


@pytest.mark.parametrize(
    "words, cause",
    [
        ("run gase", "did you mean 'gaze'"),
        ("run gaze --preset papers", "did you mean 'paper'"),
        ("run gaze --robot simm", "robot"),
        ("run gaze --scene sphere", "did you mean 'spheres'"),
        ("run explore --scene spheres", "unknown key"),
        ("run gaze --robot external --scene spheres", "shows no scene"),
        ("run gaze --robot external --direct", "needs a ROS graph"),
        ("run gaze --steps 0", "steps"),
        ("run gaze --steps many", "steps"),
        ("run gaze --seed -1", "seed"),
        ("run gaze --set ior.tao=5", "did you mean 'ior.tau'"),
        ("run gaze --set ior.tau=nan", "finite"),
        ("run gaze --set ior.tau", "KEY=VALUE"),
        ("run gaze --seed 1 --set seed=2", "both"),
        ("run gaze --set saliency.part=no.such:Class", "no.such"),
        ("run gaze --namespace 2-bad", "not a ROS namespace"),
        ("run gaze --direct --processes", "--direct"),
        ("run gaze --params missing.yaml", "cannot read missing.yaml"),
        ("run gaze --resume .", "not a run folder"),
        ("run gaze --weights missing", "cannot read missing"),
        ("study gaze", "unknown study"),
        ("sweep missing.yaml", "cannot read"),
        ("animate .", "not a run folder"),
    ],
)
def test_options(refusal, words, cause):
    assert cause in refusal(words)


FILES = {
    "misspelt key": ("--scene", "objets: []", "did you mean 'objects'"),
    "bad syntax": ("--scene", "objects: [", "line"),
    "empty": ("--scene", "", "empty"),
    "newer": ("--scene", "format_version: 99", "newer curiobot"),
    "not text": ("--scene", "objects: \xff\xfe", "not UTF-8"),
    "deep": ("--scene", "[" * 100_000, "deep"),
    "large": ("--scene", "#" * (MAX_BYTES + 1), "larger than"),
    "aliases": ("--scene", LAUGHS, "values"),
    "tabs": ("--params", "/**:\n\tros__parameters: {}", "not tabs"),
    "nothing": ("--params", "", "is empty"),
    "no node": ("--params", "seed: 1", "ros__parameters"),
    "misspelt setting": ("--params", "/**: {ros__parameters: {ior: {tao: 5}}}", "'ior.tau'"),
    "misspelt node": ("--params", "coliculus: {ros__parameters: {seed: 5}}", "'colliculus'"),
    "no such node": ("--params", "curiobot: {ros__parameters: {seed: 5}}", "not a node"),
    "twice": ("--params", "/**: {ros__parameters: {seed: 5, seed: 6}}", "twice"),
    "other stack": ("--params", "/**: {ros__parameters: {stack: explore}}", "explore stack"),
}


@pytest.mark.parametrize("case", FILES)
def test_files(refusal, case):
    option, text, cause = FILES[case]
    assert cause in refusal(f"run gaze {option} file.yaml", text)


@pytest.mark.parametrize("key", ["zzzz", "ior.zzzzzzzz", "live"])
def test_an_unknown_key_gets_a_short_message(refusal, key):
    assert len(refusal(f"run gaze --set {key}=1")) < 400


@pytest.mark.parametrize("name", ["Cafe\u0301", "लाल", "İz"])
def test_a_name_is_read_however_its_accents_are_written(name, tmp_path):
    scene = tmp_path / "scene.yaml"
    text = (BUILT_IN / "spheres.yaml").read_text().replace("name: blue", f"name: {name}")
    scene.write_text(text.replace("button: blue", f"button: {normalize('NFC', name)}"), "utf-8")
    read = make_job("gaze", {"scene": str(scene)}).plan.scene
    assert read.named(read.lights[0].button).name == normalize("NFC", name.lower())


def test_a_folder_with_anything_in_it_is_never_written_to(refusal, tmp_path):
    assert "never overwritten" in refusal("run gaze --out .", "mine")
    assert [path.name for path in tmp_path.iterdir()] == ["file.yaml"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_parameter_file_as_people_save_it(encoding, tmp_path):
    lines = ["/**/Colliculus:", "  ros__parameters:", "    IOR: {Tau: 5}", "    steps: 1e3"]
    lines += [
        "    field_ii.noise: 1e-3",
        "    preset: Paper",
        "usb_cam:",
        "  ros__parameters: {x: 1}",
    ]
    (tmp_path / "params.yaml").write_bytes("\r\n".join(lines).encode(encoding))
    plan = make_job("gaze", {}, tmp_path / "params.yaml").plan
    assert (plan.settings.ior.tau, plan.settings.field_ii.noise) == (5, 0.001)
    assert (plan.run.steps, plan.run.preset) == (1000, "paper")
    graph = graph_from_arguments("gaze", {"params_file": str(tmp_path / "params.yaml")})
    assert graph.job.plan.values() == plan.values()


def test_a_folder_beside_a_parameter_file_does_not_hide_a_built_in_scene(tmp_path):
    (tmp_path / "buttons").mkdir()
    (tmp_path / "params.yaml").write_text("/**: {ros__parameters: {scene: buttons}}")
    assert make_job("gaze", {}, tmp_path / "params.yaml").plan.run.scene == "buttons"
