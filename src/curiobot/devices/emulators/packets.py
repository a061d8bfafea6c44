"""Dynamixel packets from the servo's side, written from the e-Manual and not with the SDK."""

from typing import NamedTuple

HEADERS = {1: b"\xff\xff", 2: b"\xff\xff\xfd\x00"}
STATUS = 0x55
_MARK, _STUFFED = b"\xff\xff\xfd", b"\xff\xff\xfd\xfd"


def _crc_of_byte(crc: int) -> int:
    for _ in range(8):
        crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


_CRC = [_crc_of_byte(byte << 8) for byte in range(256)]


class Instruction(NamedTuple):
    id: int
    code: int
    parameters: bytes
    intact: bool  # its checksum is right


def checksum(protocol: int, packet: bytes) -> bytes:
    if protocol == 1:
        return bytes([~sum(packet[2:]) & 0xFF])
    crc = 0
    for byte in packet:
        crc = (crc << 8 ^ _CRC[crc >> 8 ^ byte]) & 0xFFFF
    return crc.to_bytes(2, "little")


def status(protocol: int, id: int, error: int, data: bytes = b"") -> bytes:
    body = bytes([error]) + data
    if protocol == 2:
        body = bytes([STATUS]) + body.replace(_MARK, _STUFFED)
    length = (len(body) + protocol).to_bytes(protocol, "little")
    packet = HEADERS[protocol] + bytes([id]) + length + body
    return packet + checksum(protocol, packet)


def take_instruction(protocol: int, received: bytearray) -> Instruction | None:
    """Cut the first whole packet, and any noise before it, from what has been received."""
    header = HEADERS[protocol]
    while (start := received.find(header)) >= 0:
        del received[:start]
        body = len(header) + 1 + protocol
        if len(received) < body:
            return None
        length = int.from_bytes(received[len(header) + 1 : body], "little")
        if received[len(header)] == 0xFF or length <= protocol:
            del received[0]
            continue
        if len(received) < body + length:
            return None
        packet = bytes(received[: body + length])
        del received[: body + length]
        parameters = packet[body + 1 : -protocol]
        return Instruction(
            packet[len(header)],
            packet[body],
            parameters.replace(_STUFFED, _MARK) if protocol == 2 else parameters,
            checksum(protocol, packet[:-protocol]) == packet[-protocol:],
        )
    return None
