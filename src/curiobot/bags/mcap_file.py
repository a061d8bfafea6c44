"""One MCAP file, whole or cut short by a crash."""

import io
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from heapq import heappop, heappush
from itertools import count
from pathlib import Path
from typing import Any

import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import EndOfFile, McapError
from mcap.reader import SeekingReader
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.summary import Summary

from curiobot.bags.cdr import Message, Topic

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


def _topics(summary: Summary) -> dict[int, Topic]:
    channels = summary.channels.values()
    return {each.id: _topic(summary.schemas.get(each.schema_id), each) for each in channels}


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
        return summary if summary.statistics.channel_message_counts else None

    def counts(self) -> Counter[Topic]:
        with self._open() as file:
            summary = self._summary(file)
        if summary is None or summary.statistics is None:
            counts = Counter(message.topic for message in self._as_it_lies())
            counts.update(dict.fromkeys(self._seen.values(), 0))
            return counts
        counts, declared = Counter(), summary.statistics.channel_message_counts
        for number, topic in _topics(summary).items():
            counts[topic] += declared.get(number, 0)
        return counts

    def messages(self, names: Collection[str] | None) -> Iterator[Message]:
        with self._open() as file:
            summary = self._summary(file)
            found = self._by_index(file, summary, names) if summary else self._as_it_lies()
            yield from (
                message for message in found if names is None or message.topic.name in names
            )

    def _by_index(
        self, file: Any, summary: Summary, names: Collection[str] | None
    ) -> Iterator[Message]:
        """As mcap's own reader goes, which puts no limit on what a chunk unpacks to."""
        topics = _topics(summary)
        wanted = {
            number for number, topic in topics.items() if names is None or topic.name in names
        }
        waiting: list[tuple[int, int, Message]] = []
        order = count()
        for index in sorted(summary.chunk_indexes, key=lambda index: index.message_start_time):
            if index.message_index_offsets and wanted.isdisjoint(index.message_index_offsets):
                continue
            while waiting and waiting[0][0] <= index.message_start_time:
                yield heappop(waiting)[2]
            file.seek(index.chunk_start_offset + 9)  # past its opcode and length
            for record in self._unpacked(records.Chunk.read(ReadDataStream(file))):
                if isinstance(record, records.Message):
                    message = Message(topics[record.channel_id], record.log_time, record.data)
                    heappush(waiting, (message.time, next(order), message))
        yield from (message for _, _, message in sorted(waiting))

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
            raise ValueError(f"its compression {record.compression!r:.20} is not zstd or lz4")
        check_unpacked(record.uncompressed_size)
        if record.compression == "zstd":
            check_unpacked(zstandard.frame_content_size(record.data))
        return breakup_chunk(record, validate_crc=True)
