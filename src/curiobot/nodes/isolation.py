"""Keeping other machines out where ROS's own LOCALHOST does not.

With it, DDS still listens on every interface and answers any machine that names this one as a peer.
Cyclone cannot be confined to loopback instead, as it then loses this machine's other nodes too.
Zenoh ignores the setting.
"""

import ctypes
import os
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path

from curiobot.core.errors import RunError

ZENOH_PORT = 7447
_LISTENING = "0A"  # a state in /proc/net/tcp
# Classic BPF, from linux/filter.h. An instruction is (code, skip if true, skip if false, value).
_SO_ATTACH_FILTER, _LOAD, _LOAD_BYTE, _IF_EQUAL, _KEEP_BYTES = 26, 0x20, 0x30, 0x15, 0x06
_FROM_THIS_MACHINE = [
    (_LOAD, 0, 0, -0x1000 + 28),  # SKF_AD_HATYPE: the kind of interface that it came by
    (_IF_EQUAL, 5, 0, 772),  # ARPHRD_LOOPBACK, as for any of this machine's addresses
    (_LOAD, 0, 0, -0x1000 + 4),  # SKF_AD_PKTTYPE
    (_IF_EQUAL, 3, 0, 5),  # PACKET_LOOPBACK: this machine's own multicast
    (_LOAD_BYTE, 0, 0, -0x100000 + 12),  # SKF_NET_OFF: the start of the IPv4 source address
    (_IF_EQUAL, 1, 0, 127),  # for hosts that route 127.0.0.1 through a virtual Ethernet
    (_KEEP_BYTES, 0, 0, 0),
    (_KEEP_BYTES, 0, 0, -1),
]


@contextmanager
def deaf_to_other_machines() -> Iterator[None]:
    """For the UDP sockets that open in the block, Linux drops what comes from elsewhere."""
    before = _sockets()
    yield
    code = b"".join(struct.pack("HBBi", *instruction) for instruction in _FROM_THIS_MACHINE)
    buffer = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(_FROM_THIS_MACHINE), ctypes.addressof(buffer))
    for descriptor, _ in _sockets() - before:
        with suppress(OSError), socket.socket(fileno=os.dup(descriptor)) as opened:
            if (opened.family, opened.type) == (socket.AF_INET, socket.SOCK_DGRAM):
                opened.setsockopt(socket.SOL_SOCKET, _SO_ATTACH_FILTER, program)


def _sockets() -> set[tuple[int, str]]:
    """This process's, by descriptor and inode."""
    found = set()
    for link in Path("/proc/self/fd").glob("*"):
        with suppress(FileNotFoundError):  # it has just been closed
            found.add((int(link.name), str(link.readlink())))
    return {(descriptor, name) for descriptor, name in found if name.startswith("socket:")}


def zenoh_router_is_up() -> bool:
    """It is an error if other machines can reach it, as by default: it would pass our topics on."""
    addresses = []
    for table in Path("/proc/net").glob("tcp*"):
        for row in table.read_text().splitlines()[1:]:
            _, local, _, state, *_ = row.split()
            address, port = local.split(":")
            if state == _LISTENING and int(port, 16) == ZENOH_PORT:
                words = struct.iter_unpack("!I", bytes.fromhex(address))  # each in host order
                addresses.append(ip_address(b"".join(struct.pack("I", *word) for word in words)))
    if not all(address.is_loopback for address in addresses):
        raise RunError(
            "the Zenoh router is open to other machines, which could see the camera and move the "
            "robot. Start it with "
            f"""ZENOH_CONFIG_OVERRIDE='listen/endpoints=["tcp/localhost:{ZENOH_PORT}"]', """
            "or allow that with CURIOBOT_DISCOVERY_RANGE=SUBNET"
        )
    return bool(addresses)
