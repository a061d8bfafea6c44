"""A process's DDS participant: keeping it to this machine, and ending it without a hang.

With a context's last node goes its participant, which first waits for any discovery callback to
return (`DomainParticipantImpl::set_listener` of Fast DDS). That wait has no deadline, and in
the ROS wheels "no deadline" overflows: it spins for ever, holding the GIL and the mutex that
the callback needs. So we keep a node until last, and make the same call first with a deadline.
"""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from ctypes import c_int64, c_void_p
from importlib.metadata import distributions

from rclpy.context import Context
from rclpy.utilities import get_rmw_implementation_identifier

from curiobot.core.system.leftovers import list_shared_memory
from curiobot.nodes.compat import bare_node
from curiobot.nodes.environment import is_local
from curiobot.nodes.isolation import deaf_to_other_machines

DEADLINE = 60  # s
# rmw_fastrtps_cpp::get_domain_participant(node), DomainParticipant::set_listener(listener, seconds)
_PARTICIPANT = "_ZN16rmw_fastrtps_cpp22get_domain_participantEP10rmw_node_s"
_SET_LISTENER = (
    "_ZN8eprosima7fastdds3dds17DomainParticipant12set_listener"
    "EPNS1_25DomainParticipantListenerENSt6chrono8durationIlSt5ratioILl1ELl1EEEE"
)


@contextmanager
def participant_of(context: Context) -> Iterator[None]:
    """One participant serves every node that is made in the block."""
    with deaf_to_other_machines() if is_local() else nullcontext():
        keeper = bare_node(f"_curiobot_{os.getpid()}", context)  # the underscore hides it
    list_shared_memory()
    try:
        yield
    finally:
        if on_fast_dds_wheels():
            _stop_discovery(keeper.pointer)
        keeper.destroy_when_not_in_use()


def on_fast_dds_wheels() -> bool:
    wheels = any(distributions(name="ros-rmw-fastrtps-cpp"))
    return wheels and get_rmw_implementation_identifier() == "rmw_fastrtps_cpp"


def _stop_discovery(node: int) -> None:
    """Later callbacks are turned away, so the wait without a deadline has nothing to wait for."""
    rmw_node = ctypes.CDLL("librcl.so").rcl_node_get_rmw_handle
    middleware = ctypes.CDLL("librmw_fastrtps_cpp.so")  # and the Fast DDS that it is linked to
    participant, set_listener = middleware[_PARTICIPANT], middleware[_SET_LISTENER]
    rmw_node.restype = participant.restype = c_void_p
    handle = c_void_p(participant(c_void_p(rmw_node(c_void_p(node)))))
    set_listener(handle, None, c_int64(DEADLINE))
