"""One MCAP file, whole or cut short by a crash."""

import io
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import zstandard
from mcap import records
from mcap.exceptions import EndOfFile, McapError
from mcap.reader import SeekingReader
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.summary import Summary

from curiobot.bags.cdr import Message, Topic
from curiobot.core.errors import InputError

MAGIC = b"\x89MCAP0\r\n"
MAX_BYTES = 1 << 30  # of a chunk or a message, unpacked
# lz4 raises RuntimeError, and a wrong checksum is a ValueError.
_DAMAGE = McapError, zstandard.ZstdError, struct.error, ValueError, KeyError, RuntimeError


class _Exact(io.BufferedReader):
    """mcap would take half a message for a whole one."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= MAX_BYTES:
            raise McapError(f"a record is larger than {MAX_BYTES >> 30} GiB")
        if len(data := super().read(size)) < size:
            raise EndOfFile
        return data


def check_unpacked(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"a part of it unpacks to more than {MAX_BYTES >> 30} GiB")


def _topic(schema: records.Schema | None, channel: records.Channel) -> Topic:
    return Topic(channel.topic, schema.name if schema else "no type", channel.message_encoding)


class McapFile:
    """A finished file is read by its index, in order of time. Any other is read as it lies."""

    errors = _DAMAGE
    repair = "`mcap recover` may save a part of it"

    def __init__(self, path: Path, notes: list[str]) -> None:
        self._path, self._notes = path, notes
        self._seen: dict[int, Topic] = {}
        with path.open("rb") as file:
            size = file.seek(0, io.SEEK_END)
            file.seek(max(size - len(MAGIC), len(MAGIC)))
            self._finished = file.read() == MAGIC

    def _open(self) -> Any:
        return _Exact(io.FileIO(self._path))

    def _summary(self, file: Any) -> Summary | None:
        summary = SeekingReader(file).get_summary() if self._finished else None
        if not (summary and summary.statistics and summary.chunk_indexes and summary.channels):
            return None
        check_unpacked(max(chunk.uncompressed_size for chunk in summary.chunk_indexes))
        return summary if summary.statistics.channel_message_counts else None

    def counts(self) -> Counter[Topic]:
        with self._open() as file:
            summary = self._summary(file)
        if summary is None or summary.statistics is None:
            counts = Counter(message.topic for message in self._as_it_lies())
            counts.update(dict.fromkeys(self._seen.values(), 0))
            return counts
        counts, declared = Counter(), summary.statistics.channel_message_counts
        for number, channel in summary.channels.items():
            topic = _topic(summary.schemas.get(channel.schema_id), channel)
            counts[topic] += declared.get(number, 0)
        return counts

    def messages(self, names: Collection[str] | None) -> Iterator[Message]:
        with self._open() as file:
            if self._summary(file) is None:
                yield from (m for m in self._as_it_lies() if names is None or m.topic.name in names)
                return
            file.seek(0)
            for schema, channel, found in SeekingReader(file, True).iter_messages(names):
                yield Message(_topic(schema, channel), found.log_time, found.data)

    def _as_it_lies(self) -> Iterator[Message]:
        schemas: dict[int, records.Schema] = {}
        with self._open() as file:
            good = 0  # bytes
            try:
                for outer in StreamReader(file, emit_chunks=True).records:
                    for record in self._unpacked(outer):
                        if isinstance(record, records.Message):
                            topic = self._seen[record.channel_id]
                            yield Message(topic, record.log_time, record.data)
                        elif isinstance(record, records.Channel):
                            self._seen[record.id] = _topic(schemas.get(record.schema_id), record)
                        elif isinstance(record, records.Schema):
                            schemas[record.id] = record
                    good = file.tell()
            except _DAMAGE:
                if self._finished:
                    raise
                left = self._path.stat().st_size - good
                note = f"{self._path.name} was not closed, as after a crash. All of it is read"
                note += f" but the last {left} bytes." if left else "."
                if note not in self._notes:
                    self._notes.append(note)

    @staticmethod
    def _unpacked(record: records.McapRecord) -> list[records.McapRecord]:
        if not isinstance(record, records.Chunk):
            return [record]
        if record.compression not in ("", "zstd", "lz4"):
            raise InputError(f"its compression {record.compression!r:.20} is not zstd or lz4")
        check_unpacked(record.uncompressed_size)
        return breakup_chunk(record, validate_crc=True)
