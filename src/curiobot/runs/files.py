"""The names of the files in a run folder, and how one is written whole."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from curiobot.core.checkpoint import replacing

PARAMS, SCENE, STEPS = "params.yaml", "scene.yaml", "steps.csv"
CHECKPOINT, SUMMARY, REPORT = "checkpoint.npz", "summary.json", "report.html"
WEIGHTS = "weights.npz"  # a copy of the checkpoint that the run started from


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def write_json(path: Path, values: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(values, indent=2, default=lambda value: value.tolist()) + "\n")
