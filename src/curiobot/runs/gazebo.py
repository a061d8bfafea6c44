"""The Gazebo world that a plan asks for."""

import numpy as np

from curiobot.runs.plan import Plan
from curiobot.worlds.gazebo.free_running import FreeBase, FreeHead
from curiobot.worlds.gazebo.lockstep import GazeboGazeWorld, GazeboPoolWorld


def lock_step(plan: Plan, rng: np.random.Generator) -> GazeboGazeWorld | GazeboPoolWorld:
    kind = GazeboGazeWorld if plan.stack.name == "gaze" else GazeboPoolWorld
    return kind(plan.scene, plan.run.period, rng, plan.run.gazebo)


def free_running(plan: Plan, rng: np.random.Generator) -> FreeHead | FreeBase:
    kind = FreeHead if plan.stack.name == "gaze" else FreeBase
    return kind(plan.scene, rng, plan.run.gazebo)
