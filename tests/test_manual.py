"""The manual's commands and programs work, its links hold, and its reference is current."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from curiobot.cli import main
from curiobot.cli.commands import app
from docs import reference
from tests.gazebo.conftest import require_gazebo
from tests.harness import curiobot, summary

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# These need a device, a display, a cluster or a file of the user's, or never end, or take minutes.
# Their options are checked here, and their work in the tests of their own part.
NOT_RUN = re.compile(
    r"external|hardware|YOUR_|/dev/|gui=true|stimulus|--scheduler|\.jpg|^(demo|study|emulate|calibrate)"
    r"|(head|rovio|calibrated|emulated)\.yaml"
)


def blocks(page, languages):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [text for language, text in found if language in languages]


def commands(page):
    text = "".join(blocks(page, ("", "sh", "bash"))).replace("\\\n", "")
    lines = re.findall(r"^ *(?:PYTHONPATH=\. )?curiobot (.*)", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def shortened(words):
    if "--steps" in words:
        at = words.index("--steps") + 1
        return [*words[:at], str(int(words[at]) // 100 + 3), *words[at + 1 :]]
    return [*words, "--steps", "3"] if words[0] == "run" else words


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda p: p.name)
def test_commands(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "my_parts", raising=False)
    for folder in "config", "examples":
        (tmp_path / folder).symlink_to(ROOT / folder)
    classes = [text for text in blocks(page, ["python"]) if "\nclass " in text]
    (tmp_path / "my_parts.py").write_text("\n".join(classes))
    for words in commands(page):
        if NOT_RUN.search(" ".join(words)):
            get_command(app).commands[words[0]].make_context(words[0], words[1:])
        elif "gazebo" in words or words[0] == "sweep":  # they start processes that outlive a call
            if "gazebo" in words:
                require_gazebo()
            curiobot(*shortened(words))
        else:
            monkeypatch.setattr(sys, "argv", ["curiobot", *shortened(words)])
            with pytest.raises(SystemExit) as end:
                main()
            assert not end.value.code, words


def test_the_gaze_example_learns(capsys):
    exec(blocks(ROOT / "docs/reference/gaze.md", ["python"])[0], {})
    lights = [int(count) for count in re.findall(r"(\d+) lights", capsys.readouterr().out)]
    assert len(lights) == 5 and lights[-1] >= 2 * max(lights[:3])


def test_the_demo_learns_on_both_graphs_and_names_its_reports(tmp_path):
    said = curiobot("demo", "--out", tmp_path).stdout
    for stack in "explore", "gaze":
        assert f"Report: {tmp_path / stack / 'report.html'}" in said
    assert summary(tmp_path / "gaze")["skills"] and summary(tmp_path / "explore")["categories"] > 2


def test_the_gaze_papers_study_on_two_seeds(tmp_path):
    curiobot("study", "gaze-paper", "--seeds", 2, "--out", tmp_path)
    claims = json.loads((tmp_path / "summary.json").read_text())["claims"]
    assert all(
        claim["holds"] for claim in claims if re.match("Exp. 2|.*learns the", claim["claim"])
    )
    assert (tmp_path / "runs.csv").read_text().count("\n") == 1 + 7 * 2


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (name or page.name)
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_reference_is_current():
    assert reference.PAGE.read_text() == reference.text(), "run: python -m docs.reference"
