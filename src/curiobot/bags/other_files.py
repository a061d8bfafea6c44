"""The other two kinds of storage: rosbag2's SQLite, and ROS 1's bag."""

import sqlite3
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from rosbags import rosbag1

from curiobot.bags.cdr import Message, Topic


class SqliteFile:
    """Every version of rosbag2 has had the columns that this reads."""

    errors = sqlite3.Error, ValueError, TypeError
    repair = "`sqlite3 FILE .recover | sqlite3 new.db3` may save a part of it"

    def __init__(self, path: Path, notes: list[str]) -> None:
        # After a crash the newest messages may be in a write-ahead log, which `immutable` ignores.
        logged = path.with_name(f"{path.name}-wal").exists()
        self._uri = f"{path.absolute().as_uri()}?{'mode=ro' if logged else 'immutable=1'}"

    def _open(self) -> "closing[sqlite3.Connection]":
        return closing(sqlite3.connect(self._uri, uri=True, check_same_thread=False))

    @staticmethod
    def _topics(database: sqlite3.Connection) -> dict[int, Topic]:
        rows = database.execute("SELECT id, name, type, serialization_format FROM topics")
        return {number: Topic(*map(str, fields)) for number, *fields in rows}

    def counts(self) -> Counter[Topic]:
        counts: Counter[Topic] = Counter()
        with self._open() as database:
            found = dict(database.execute("SELECT topic_id, count(*) FROM messages GROUP BY 1"))
            for number, topic in self._topics(database).items():
                counts[topic] += found.get(number, 0)
        return counts

    def messages(self, names: Collection[str] | None) -> Iterator[Message]:
        with self._open() as database:
            topics = self._topics(database)
            wanted = [key for key, topic in topics.items() if names is None or topic.name in names]
            query = (
                "SELECT topic_id, timestamp, CAST(data AS BLOB) FROM messages WHERE topic_id IN "
                f"({', '.join('?' * len(wanted))}) ORDER BY timestamp, id"
            )
            for number, time, data in database.execute(query, wanted):
                yield Message(topics[number], int(time), bytes(data))


class Ros1File:
    errors = rosbag1.ReaderError, struct.error, AssertionError, KeyError, ValueError, RuntimeError
    repair = "`rosbag reindex` may save a part of it"

    def __init__(self, path: Path, notes: list[str]) -> None:
        self._path = path

    def counts(self) -> Counter[Topic]:
        counts: Counter[Topic] = Counter()
        with rosbag1.Reader(self._path) as reader:
            for found in reader.connections:
                counts[Topic(found.topic, found.msgtype, "ros1")] += found.msgcount
        return counts

    def messages(self, names: Collection[str] | None) -> Iterator[Message]:
        with rosbag1.Reader(self._path) as reader:
            wanted = [
                found for found in reader.connections if names is None or found.topic in names
            ]
            for found, time, data in reader.messages(wanted) if wanted else ():
                yield Message(Topic(found.topic, found.msgtype, "ros1"), time, data)
