"""A replay's weights reach a robot only if its actions were the ones that were carried out."""

import shutil

import pytest

from curiobot.core.checkpoint import read_checkpoint, write_checkpoint
from curiobot.core.errors import InputError
from curiobot.jobs import make_job
from tests.bags.kit import replay

SHORT = {"steps": 60}


def start_from(weights, stack="gaze", robot="external"):
    return make_job(stack, {"robot": robot, "preset": "paper", "weights": str(weights)})


def assert_refused(weights, stack="gaze", robot="external"):
    with pytest.raises(InputError, match="open-loop replay"):
        start_from(weights, stack, robot)


def as_first_release(folder):
    header, state = read_checkpoint(folder / "checkpoint.npz")
    old = {key: header[key] for key in ("stack", "preset", "actions_sha256")}
    write_checkpoint(folder / "checkpoint.npz", old, state)


@pytest.mark.parametrize("stack", ["gaze", "explore"])
def test_only_a_faithful_replays_weights_are_taken(stack, recorded, tmp_path):
    source, same, other = recorded(f"{stack}-paper"), tmp_path / "same", tmp_path / "other"
    replay(source, same, SHORT)
    replay(source, other, SHORT | {"seed": 9})
    for _ in "as it is written now", "as it was":
        start_from(same, stack)
        assert_refused(other, stack)
        assert_refused(other / "checkpoint.npz", stack, "sim")
        as_first_release(same)
        as_first_release(other)


def test_no_copy_or_chain_of_replays_makes_them_sound(recorded, tmp_path):
    first, second, third = (tmp_path / name for name in "abc")
    foreign = {"preset": "paper", "steps": 5, "record": True}
    replay(recorded("explore-paper"), first, foreign, "gaze")
    assert_refused(shutil.copy(first / "checkpoint.npz", tmp_path / "copy.npz"))

    assert replay(first, second, {"replay.verify": True})["verified"]  # but nothing ever moved
    assert_refused(second)

    as_first_release(first)
    replay(recorded("gaze-paper"), third, {"weights": str(first), "steps": 1})
    assert_refused(third)
    assert_refused(third / "weights.npz")
