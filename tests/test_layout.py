"""What import-linter cannot see: the size of folders, imports in strings, and what loads early."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "curiobot"
MOST_MODULES = 15
DOTTED = re.compile(r"curiobot(\.\w+)+(:\w+)?")


def ranks(container):
    """Each child's place in the container's contract of layers, from 0 at the top."""
    contract = rf'containers = \["{container}"\]\nlayers = (\[[^]]*\])'
    layers = ast.literal_eval(re.search(contract, (ROOT / "pyproject.toml").read_text())[1])
    return {name: rank for rank, layer in enumerate(layers) for name in re.findall(r"\w+", layer)}


def test_no_folder_is_crowded():
    folders = {path.parent for path in SOURCE.rglob("*.py")}
    counts = {str(at.relative_to(SOURCE)): len(list(at.glob("[!_]*.py"))) for at in folders}
    assert not {name: count for name, count in counts.items() if count > MOST_MODULES}


@pytest.mark.parametrize("container", ["curiobot", "curiobot.nodes"])
def test_no_string_names_a_module_of_a_higher_layer(container):
    rank, folder, upward = ranks(container), SOURCE.parent / container.replace(".", "/"), []
    for path in folder.rglob("*.py"):
        own = rank.get(path.relative_to(folder).parts[0].removesuffix(".py"), 0)
        for node in ast.walk(ast.parse(path.read_text())):
            text = node.value if isinstance(node, ast.Constant) else None
            if isinstance(text, str) and DOTTED.fullmatch(text.rstrip(".:")):
                named = re.match(r"\w*", text.removeprefix(f"{container}."))[0]
                upward += [(path.name, text)] * (rank.get(named, own) < own)
    assert not upward


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("curiobot", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    TopologicalSorter(imports).prepare()


@pytest.mark.parametrize(
    ("program", "late"),
    [
        ("import curiobot.cli.commands", ["numpy", "pydantic", "matplotlib", "rclpy"]),
        (
            "import curiobot.nodes.bringup.main; from curiobot.jobs import make_plan;"
            "make_plan('gaze'); make_plan('explore')",
            ["matplotlib", "jinja2", "dynamixel_sdk", "requests", "scipy.stats"],
        ),
    ],
    ids=["help", "node"],
)
def test_slow_libraries_load_only_when_needed(program, late):
    words = [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"]
    assert not set(late) & set(subprocess.check_output(words, text=True).split())
