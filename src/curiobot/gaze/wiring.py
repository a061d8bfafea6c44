"""The gaze stack's one table (Fig. 5). The agent, the nodes and the launch file follow it."""

from collections.abc import Callable, Mapping
from functools import partial

from curiobot.core.parts import find_part
from curiobot.core.wiring import Signal, Stage, Wiring
from curiobot.gaze.agency import Agency
from curiobot.gaze.appearance import Appearance
from curiobot.gaze.colliculus import Colliculus
from curiobot.gaze.gate import GazeGate
from curiobot.gaze.reward import MovementReward
from curiobot.gaze.saliency import ContrastAndChange, EdgesAndMotion, SaliencyModel
from curiobot.gaze.selector import Selector
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import (
    FIELD,
    FOVEA,
    PERIPHERY,
    Critique,
    Cue,
    Finding,
    Intent,
    Liking,
    Reward,
    View,
)
from curiobot.gaze.skills import SKILL_TABLE
from curiobot.gaze.steady import SteadyGate
from curiobot.gaze.top_down import TopDown

SIGNALS = {
    "image": Signal("rgb", "camera/image_raw", "The camera's frame"),
    "joints": Signal("joints", "joint_states", "Where the head points"),
    "frame": Signal("rgb", "gate/image", "The admitted frame"),
    "view": Signal(View, "gate/view", "Its pose, and the moved, gap and learning flags"),
    "saliency": Signal(FIELD, "saliency/map", "What stands out"),
    "motion": Signal(PERIPHERY, "saliency/motion", "What changed"),
    "fovea": Signal(FOVEA, "saliency/fovea", "The centre of the view"),
    "reward": Signal(Reward, "reward/event", "The intrinsic reward, and where it arose"),
    "vote": Signal(FIELD, "actor_critic/vote", "Where the top-down component would look"),
    "critique": Signal(Critique, "actor_critic/critique", "SOM winner, value and TD error"),
    "field_i": Signal(FIELD, "colliculus/field_i", "Activity of neural field I"),
    "inhibition": Signal(FIELD, "colliculus/inhibition", "Inhibition of return"),
    "field_ii": Signal(FIELD, "colliculus/field_ii", "Activity of neural field II"),
    "target": Signal("target", "gaze/target", "Absolute angles to look at, or no joints to hold"),
}


SKILL_SIGNALS = {
    "cue": Signal(
        Cue, "gate/cue", "The measured period and latency, and a request to recall a skill"
    ),
    "intent": Signal(Intent, "reward/intent", "Where a trial needs the gaze"),
    "finding": Signal(Finding, "reward/finding", "How a trial ended, and the evidence so far"),
    "liking": Signal(Liking, "actor_critic/liking", "The actor's preference for what is fixated"),
    "skills": Signal(SKILL_TABLE, "reward/skills", "A row for each skill"),
}

SALIENCY_PARTS: Mapping[str, Callable[..., SaliencyModel]] = {
    "edges_and_motion": EdgesAndMotion,
    "contrast_and_change": ContrastAndChange,
}
REWARD_PARTS = {"movement": MovementReward}


def wiring(settings: GazeSettings) -> Wiring:
    saliency = Stage(
        "saliency",
        find_part(settings.saliency.part, SALIENCY_PARTS),
        reads=("frame", "view"),
        writes=("saliency", "motion", "fovea"),
        sections=("saliency", "change", "camera"),
    )
    return (_with_skills if settings.skills.enabled else _as_published)(settings, saliency)


def _as_published(settings: GazeSettings, saliency: Stage) -> Wiring:
    stages = (
        Stage(
            "gate",
            GazeGate,
            reads=("image", "joints", "stamp"),
            previous=("target",),
            writes=("frame", "view"),
            sections=("head",),
        ),
        saliency,
        Stage(
            "reward",
            find_part(settings.reward.part, REWARD_PARTS),
            reads=("motion", "view"),
            writes=("reward",),
            sections=("reward", "camera"),
        ),
        Stage(
            "actor_critic",
            TopDown,
            reads=("fovea", "reward", "view"),
            previous=("field_ii", "target"),
            writes=("vote", "critique"),
            sections=("som", "actor_critic"),
        ),
        Stage(
            "colliculus",
            Colliculus,
            reads=("saliency", "vote", "view"),
            writes=("field_i", "inhibition", "field_ii", "target"),
            sections=("field_i", "field_ii", "ior", "camera", "head"),
        ),
    )
    return Wiring(stages, SIGNALS)


def _with_skills(settings: GazeSettings, saliency: Stage) -> Wiring:
    reward = find_part(settings.reward.part, {"agency": Agency, **REWARD_PARTS})
    stages = (
        Stage(
            "gate",
            SteadyGate,
            reads=("image", "joints", "stamp"),
            previous=("target",),
            writes=("frame", "view", "cue"),
            sections=("head",),
        ),
        saliency,
        Stage(
            "reward",
            Agency if reward is Agency else partial(Agency, other=reward),
            reads=("saliency", "motion", "cue", "view"),
            previous=("liking",),
            writes=("reward", "intent", "finding", "skills"),
            sections=("reward", "skills", "selection", "camera", "head"),
        ),
        Stage(
            "actor_critic",
            Appearance,
            reads=("frame", "saliency", "fovea", "reward", "intent", "view"),
            writes=("vote", "critique", "liking"),
            sections=("som", "actor_critic", "selection"),
        ),
        Stage(
            "colliculus",
            Selector,
            reads=("saliency", "vote", "intent", "cue", "view"),
            writes=("field_i", "inhibition", "field_ii", "target"),
            sections=("selection", "ior", "camera", "head"),
        ),
    )
    return Wiring(stages, SIGNALS | SKILL_SIGNALS)
