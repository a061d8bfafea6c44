"""The explore stack, as the run machinery sees it."""

from curiobot.analysis.explore.metrics import summarise
from curiobot.explore.settings import DEFAULT_PRESET, PRESETS, ExploreSettings
from curiobot.explore.wiring import wiring
from curiobot.runs.stacks import Stack
from curiobot.worlds.pool.scene import load_pool_scene
from curiobot.worlds.pool.world import PERIOD, PoolWorld

EXPLORE = Stack(
    name="explore",
    settings=ExploreSettings,
    presets=PRESETS,
    defaults={"preset": DEFAULT_PRESET, "scene": "pool", "steps": 5000, "period": PERIOD},
    wiring=wiring,
    load_scene=load_pool_scene,
    export_scene=lambda scene, folder: scene.model_dump(mode="json"),
    data_sheet=lambda scene: {},
    world=PoolWorld,
    command="turn",
    action="action",
    action_columns=("motor_focus", "motor_turn"),
    action_values=lambda action: tuple(action.tolist()),
    summarise=summarise,
    report="curiobot.analysis.explore.report:sections",
)
