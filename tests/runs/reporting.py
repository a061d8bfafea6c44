"""Runs for the tests of reports, made without the cost of drawing one."""

import yaml

from curiobot.jobs import make_job
from curiobot.runs.log import read_log

SMALL = {"camera": {"width": 160, "height": 120}}
DISCS = [
    {"name": "left", "position": [-8, 4], "colour": "red"},
    {"name": "right", "position": [8, 4], "colour": "blue"},
]


def scene_file(folder, name, lights, objects=DISCS):
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump(SMALL | {"objects": objects, "lights": lights}))
    return str(path)


def lamp(**triggers):
    return [{"name": "lamp", "position": [0, -4], **triggers}]


def unreported(stack, values, out, resume=None):
    """The plan and log of a run that ends with its last checkpoint, as if killed just then."""
    job = make_job(stack, values, out=out, resume=resume)
    simulation, folder = job.simulation(), job.open_folder()
    while not folder.done:
        folder.log(simulation.step())
    folder.save(simulation.state())
    return job.plan, read_log(out / "steps.csv")
