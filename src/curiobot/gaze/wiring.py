"""The gaze stack's one table (Fig. 5). The agent, the nodes and the launch file follow it."""

from curiobot.core.parts import find_part
from curiobot.core.wiring import Signal, Stage, Wiring
from curiobot.gaze.colliculus import Colliculus
from curiobot.gaze.gate import GazeGate
from curiobot.gaze.reward import MovementReward
from curiobot.gaze.saliency import EdgesAndMotion
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, FOVEA, PERIPHERY, Critique, Reward, View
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


def wiring(settings: GazeSettings) -> Wiring:
    stages = (
        Stage(
            "gate",
            GazeGate,
            reads=("image", "joints", "stamp"),
            previous=("target",),
            writes=("frame", "view"),
            sections=("head",),
        ),
        Stage(
            "saliency",
            find_part(settings.saliency.part, {"edges_and_motion": EdgesAndMotion}),
            reads=("frame", "view"),
            writes=("saliency", "motion", "fovea"),
            sections=("saliency",),
        ),
        Stage(
            "reward",
            find_part(settings.reward.part, {"movement": MovementReward}),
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
