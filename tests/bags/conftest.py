import pytest

from tests.bags.kit import record, small_scene, without_plots

# The paper's warm-up is cut short, so that these few steps cover the SOM and the actor-critic.
RUNS = {
    "gaze-paper": ("gaze", {"preset": "paper", "som.warmup_steps": 50, "record_maps": True}),
    "gaze-robust": ("gaze", {"preset": "robust", "scene": "room"}),
    "explore-paper": ("explore", {"preset": "paper", "record_maps": True}),
    "explore-default": ("explore", {"seed": 3}),
}
STEPS = 120


@pytest.fixture(autouse=True)
def quick_reports():
    with without_plots():
        yield


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """The folder of a recorded simulation, by its name in RUNS."""
    root = tmp_path_factory.mktemp("recorded")

    def folder(name):
        stack, values = RUNS[name]
        if not (root / name).exists():
            usual = {"scene": small_scene(stack, root), "steps": STEPS, "checkpoint_every": 50}
            record(stack, usual | values, root / name)
        return root / name

    return folder
