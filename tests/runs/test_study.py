"""A study keeps each finished run, and carries on from them."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from curiobot.core.errors import InputError, RunError
from curiobot.experiments import study
from curiobot.experiments.typed_json import from_json, to_json


class Run(NamedTuple):
    figures: dict
    curve: np.ndarray


def run(folder, seed):
    with Path(folder, "ran").open("a") as ran:
        print(seed, file=ran)
    if seed == 1003 and Path(folder, "broken").exists():
        raise ValueError("not today")
    return Run({"seed": seed}, np.full(3, seed / 7))


def findings(seeds):
    runs = study.in_parallel(run, [(str(Path.cwd()), seed) for seed in seeds])
    claim = study.Claim("It adds up", f"{sum(run.curve.sum() for run in runs):.3f}", True)
    return study.StudyResult("", [claim], [run.figures for run in runs])


def test_a_study_that_was_cut_short_carries_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "toy", "other":
        monkeypatch.setitem(study.STUDIES, name, f"{__name__}:findings")
    out, ran = tmp_path / "out", tmp_path / "ran"
    study.run_study("toy", 3, out)
    (tmp_path / "broken").touch()
    with pytest.raises(RunError, match="not today"):
        study.run_study("toy", 4, out)
    (tmp_path / "broken").unlink()
    found, _ = study.run_study("toy", 4, out)
    assert sorted(ran.read_text().split()) == ["1000", "1001", "1002", "1003", "1003"]
    assert found == study.run_study("toy", 4, tmp_path / "whole")[0]
    with pytest.raises(InputError, match="not of this study"):
        study.run_study("other", 4, out)


LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
LEAVES |= arrays(st.sampled_from(["f4", "f8", "i8", "?"]), st.sampled_from([0, 3, (2, 2)]))
LEAVES |= st.floats().map(np.float64) | st.booleans().map(np.bool_)


def branches(inner):
    keys = st.sampled_from(["array", "dict", 3, ("a", 1)])
    return st.lists(inner) | st.tuples(inner) | st.builds(Run, st.dictionaries(keys, inner), inner)


@given(st.recursive(LEAVES, branches, max_leaves=8))
def test_a_result_comes_back_from_the_journal_as_it_was(result):
    assert repr(from_json(json.loads(json.dumps(to_json(result))))) == repr(result)


def test_a_journal_builds_nothing_but_named_tuples():
    with pytest.raises(TypeError, match="not a named tuple"):
        from_json({"tuple": ["x"], "of": ["pathlib", "Path"]})
