"""Which class plays each role of a graph. A process imports only those that it hosts."""

from collections.abc import Callable

from rclpy.context import Context

from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.graph import BASE, GATE, Graph, roles
from curiobot.runs.plan import Plan
from curiobot.runs.robots import GAZEBO, REPLAY

NodeClass = Callable[[str, Graph, Context], RunNode]


def node_class(plan: Plan, name: str) -> NodeClass:
    if any(stage.name == name for stage in plan.wiring.stages):
        return _stage_class(plan, name)
    match name:
        case "supervisor" if plan.run.robot == REPLAY and plan.run.replay.verify:
            from curiobot.nodes.supervisor.verifier import VerifyingSupervisorNode

            return VerifyingSupervisorNode
        case "supervisor":
            from curiobot.nodes.supervisor.node import SupervisorNode

            return SupervisorNode
        case "simulator" if plan.run.robot == GAZEBO:
            from curiobot.nodes.sim.gazebo import FreeRunningNode, LockStepNode

            return FreeRunningNode if plan.robot.live else LockStepNode
        case "simulator":
            from curiobot.nodes.sim.simulator import SimulatorNode

            return SimulatorNode
        case "player":
            from curiobot.nodes.replay.player import PlayerNode

            return PlayerNode
        case "recorder":
            from curiobot.nodes.replay.recorder import RecorderNode

            return RecorderNode
        case "viewer":
            from curiobot.nodes.viewer import ViewerNode

            return ViewerNode
    return _device_class(name)


def _stage_class(plan: Plan, name: str) -> NodeClass:
    from curiobot.nodes.live.stage import LiveStageNode
    from curiobot.nodes.stages.stage import LockStepGateNode, StageNode

    nodes = roles(plan)
    if name == GATE and plan.robot.live:
        from curiobot.nodes.live.gate import LiveGateNode

        return LiveGateNode
    if name == GATE and plan.run.robot == REPLAY:
        from curiobot.nodes.replay.player import ReplayGateNode

        return ReplayGateNode
    if name == BASE and "rovio" in nodes:  # it does not turn by cmd_vel
        from curiobot.nodes.drivers.rovio import RovioBaseNode

        return RovioBaseNode
    if name == BASE and plan.robot.live:
        from curiobot.nodes.live.base import LiveBaseNode

        return LiveBaseNode
    if name == GATE:
        return LockStepGateNode
    return LiveStageNode if "fov" in nodes[name].reads else StageNode


def _device_class(name: str) -> NodeClass:
    from curiobot.nodes.drivers.camera import CameraNode
    from curiobot.nodes.drivers.emulator import EmulatorNode
    from curiobot.nodes.drivers.pan_tilt import PanTiltNode
    from curiobot.nodes.drivers.rovio import RovioNode
    from curiobot.nodes.drivers.stimulus import StimulusNode
    from curiobot.nodes.live.head_commands import HeadCommandsNode

    classes: dict[str, NodeClass] = {
        "camera": CameraNode,
        "emulator": EmulatorNode,
        "pan_tilt": PanTiltNode,
        "rovio": RovioNode,
        "stimulus": StimulusNode,
        "trajectory": HeadCommandsNode,
    }
    return classes[name]
