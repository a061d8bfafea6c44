"""Writes a rosbag2 folder of MCAP files, of which a crash loses less than a second.

The files grow by whole zstd chunks with checksums, each put on the disk
before the next begins. A thread of its own does that, so that no motor waits for the disk.
"""

import os
import queue
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import Writer

from curiobot import __version__
from curiobot.bags.bag import METADATA
from curiobot.bags.cdr import Message, Topic, types
from curiobot.core.checkpoint import replacing

CHUNK_AGE, CHUNK_BYTES = 0.25, 2 << 20  # s and bytes, at either of which a chunk is written
MOST_AGE, MOST_BYTES = 0.8, 24 << 20  # of what is not yet written, before the caller should wait
FILE_CHUNKS, FILE_BYTES = 2000, 1 << 30  # a file's index is kept in memory until it is closed


class _File:
    def __init__(self, path: Path) -> None:
        self._path, self.stream = path, path.open("xb")
        self._writer = Writer(self.stream, chunk_size=sys.maxsize)
        self._writer.start("ros2", f"curiobot {__version__}")
        self._schemas: dict[str, int] = {}
        self._channels: dict[Topic, int] = {}
        self.chunks = self.size = self.count = self.first = self.last = 0

    def add(self, message: Message) -> None:
        topic, self.last, data = message
        if topic not in self._channels:
            self._channels[topic] = self._register(topic)
        self._writer.add_message(self._channels[topic], self.last, data, self.last)
        self.first = self.first if self.count else self.last
        self.count += 1

    def _register(self, topic: Topic) -> int:
        if topic.type not in self._schemas:
            text = types().generate_msgdef(topic.type, ros_version=2)[0].encode()
            self._schemas[topic.type] = self._writer.register_schema(topic.type, "ros2msg", text)
        about = {"offered_qos_profiles": "", "topic_type_hash": types().hash_rihs01(topic.type)}
        return self._writer.register_channel(topic.name, "cdr", self._schemas[topic.type], about)

    def end_chunk(self) -> None:
        self._writer.flush()
        os.fsync(self.stream.fileno())
        self.chunks, self.size = self.chunks + 1, self.stream.tell()

    def abandon(self) -> None:
        """Cut off a chunk that did not fit, which may leave room to save the run."""
        with suppress(OSError):
            self.stream.close()
        with suppress(OSError):
            os.truncate(self._path, self.size)

    def close(self) -> dict[str, Any]:
        self._writer.finish()
        self.stream.flush()
        os.fsync(self.stream.fileno())
        self.stream.close()
        return {"path": self._path.name, **_span(self.first, self.last, self.count)}


def _span(first: int, last: int, count: int) -> dict[str, Any]:
    return {
        "starting_time": {"nanoseconds_since_epoch": first},
        "duration": {"nanoseconds": last - first},
        "message_count": count,
    }


def _metadata(files: list[dict[str, Any]], counts: Counter[Topic], last: int) -> dict[str, Any]:
    """Version 9, as Jazzy's rosbag2 reads it. It plays a topic with no offered QoS as reliable."""
    topics = [
        {
            "topic_metadata": {
                "name": topic.name,
                "type": topic.type,
                "serialization_format": "cdr",
                "offered_qos_profiles": [],
                "type_description_hash": types().hash_rihs01(topic.type),
            },
            "message_count": count,
        }
        for topic, count in counts.items()
    ]
    first = files[0]["starting_time"]["nanoseconds_since_epoch"]
    return {
        "version": 9,
        "storage_identifier": "mcap",
        **_span(first, last, counts.total()),
        "topics_with_message_count": topics,
        "compression_format": "",  # rosbag2's own; that of the chunks is MCAP's affair
        "compression_mode": "",
        "relative_file_paths": [file["path"] for file in files],
        "files": files,
        "custom_data": {},
        "ros_distro": "jazzy",
    }


def _size(messages: Iterable[Message]) -> int:
    return sum(len(message.data) for message in messages)


class BagWriter:
    """After an `error` it takes no more, and leaves the bag as a crash would."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.error: Exception | None = None
        self._queue: queue.SimpleQueue[Sequence[Message] | None] = queue.SimpleQueue()
        self._unwritten: deque[tuple[float, int]] = deque()  # when each group came, and its bytes
        self._given = self._written = 0  # bytes
        self.stored = 0, 0  # steps that are on the disk, and their bytes there
        self._file: _File | None = None
        self._files: list[dict[str, Any]] = []
        self._counts: Counter[Topic] = Counter()
        self._last = 0  # ns
        self._thread = threading.Thread(target=self._run, name="bag", daemon=True)
        self._thread.start()

    def write(self, messages: Sequence[Message]) -> None:
        """These reach the disk together or not at all. Times must not decrease. It never waits."""
        if self.error is None:
            self._unwritten.append((time.monotonic(), _size(messages)))
            self._given += _size(messages)
            self._queue.put(messages)

    def hurry(self) -> None:
        """Write what it holds now."""
        self._queue.put(())

    @property
    def settled(self) -> bool:
        return self.error is not None or not self._unwritten

    @property
    def pending(self) -> int:
        """The bytes that are not yet on the disk, before compression."""
        return self._given - self._written

    @property
    def behind(self) -> bool:
        """Whether the caller should wait, to bound both memory and what a crash would lose."""
        try:
            age = time.monotonic() - self._unwritten[0][0]
        except IndexError:
            return False
        return self.error is None and (age > MOST_AGE or self.pending > MOST_BYTES)

    @property
    def closed(self) -> bool:
        return not self._thread.is_alive()

    def close(self, wait: bool = True) -> None:
        self._queue.put(None)
        if wait:
            self._thread.join()

    def _run(self) -> None:
        try:
            self.folder.mkdir()
            while self._write_chunk():
                pass
            self._close_file()
            if self._files:
                facts = _metadata(self._files, self._counts, self._last)
                with replacing(self.folder / METADATA) as file:
                    text = yaml.safe_dump({"rosbag2_bagfile_information": facts}, sort_keys=False)
                    file.write(text.encode())
        except Exception as error:
            self.error = error
            if self._file:
                self._file.abandon()

    def _write_chunk(self) -> bool:
        """Says whether more may come."""
        groups = steps = size = 0
        messages, due = self._queue.get(), time.monotonic() + CHUNK_AGE
        while messages:
            self._file = self._file or _File(self.folder / f"bag_{len(self._files)}.mcap")
            for message in messages:
                self._file.add(message)
                self._counts[message.topic] += 1
            steps += messages[-1].time != self._last  # a checkpoint's digests join the last step
            groups, size, self._last = groups + 1, size + _size(messages), messages[-1].time
            if size >= CHUNK_BYTES or (left := due - time.monotonic()) <= 0:
                break
            try:
                messages = self._queue.get(timeout=left)
            except queue.Empty:
                break
        if groups and self._file:
            before = self._file.size
            self._file.end_chunk()
            self.stored = self.stored[0] + steps, self.stored[1] + self._file.size - before
            if self._file.chunks >= FILE_CHUNKS or self._file.size >= FILE_BYTES:
                self._close_file()
        for _ in range(groups):
            self._written += self._unwritten.popleft()[1]
        return messages is not None

    def _close_file(self) -> None:
        if self._file:
            self._files.append(self._file.close())
            self._file = None
