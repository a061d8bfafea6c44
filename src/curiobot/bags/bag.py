"""A bag of any kind, as one stream of messages.

Its storage files are the authority. metadata.yaml only says which they are, since a crash leaves
none, and since real bags have ones that disagree with their files.
"""

import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import zstandard

from curiobot.bags.cdr import Message, Topic
from curiobot.bags.mcap_file import MAGIC, MAX_BYTES, McapFile, check_unpacked
from curiobot.bags.other_files import Ros1File, SqliteFile
from curiobot.core.errors import InputError
from curiobot.core.yaml_files import read_yaml

METADATA = "metadata.yaml"
MOST_LISTED = 40  # topics in an error message

Storage = McapFile | SqliteFile | Ros1File
_KINDS: dict[bytes, type[Storage]] = {
    MAGIC: McapFile,
    b"SQLite format 3\0": SqliteFile,
    b"#ROSBAG V": Ros1File,
}
_ZSTD = b"\x28\xb5\x2f\xfd"
_NAME = re.compile(r"[^.].*\.(mcap|db3|bag)(\.zstd?|\.active)?", re.IGNORECASE)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def is_bag(path: Path) -> bool:
    return path.is_dir() or bool(_NAME.fullmatch(path.name)) or _head(path).startswith((*_KINDS,))


def _in_order(path: Path) -> list[str | int]:
    """bag_10 comes after bag_9."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]


def _in_full(topic: Topic) -> Topic:
    """Dashing and ROS 1 leave the `msg` out of a type's name."""
    return topic._replace(type=re.sub(r"^(\w+)/(\w+)$", r"\1/msg/\2", topic.type))


class Bag:
    """A folder or a single file. `notes` gathers what the user should know about it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: list[str] = []
        self._declared: str | None = None  # messages, by metadata.yaml
        self._files = self._find_files() if path.is_dir() else [path]
        self._storage: dict[Path, Storage | None] = {}

    def _find_files(self) -> list[Path]:
        present = sorted((p for p in self.path.iterdir() if _NAME.fullmatch(p.name)), key=_in_order)
        if not present:
            raise InputError(f"{self.path} is not a bag: it holds no .mcap, .db3 or .bag file")
        try:
            facts = read_yaml(self.path / METADATA)["rosbag2_bagfile_information"]
            # Before version 4 these begin with the folder's name, which may since have changed.
            listed = [self.path / Path(name).name for name in facts["relative_file_paths"]]
            self._declared = facts["message_count"]
        except (InputError, KeyError, TypeError):
            self.notes.append(f"There is no usable {METADATA}, so every storage file is read.")
            # rosbag2 removes a file once it has compressed it, so if both are here it had not.
            return [file for file in present if file.with_suffix("") not in present]
        for file in listed:
            if not file.is_file():
                raise InputError(
                    f"{file} is missing. To read the rest of the bag, move its {METADATA} away"
                )
        if others := [file.name for file in present if file not in listed]:
            self.notes.append(f"{METADATA} does not list {', '.join(others)}, which is left out.")
        return listed

    @cached_property
    def _scratch(self) -> "tempfile.TemporaryDirectory[str]":
        return tempfile.TemporaryDirectory(prefix="curiobot-")

    def close(self) -> None:
        if "_scratch" in self.__dict__:
            self._scratch.cleanup()

    def _open(self, path: Path) -> Storage | None:
        if (head := _head(path)).startswith(_ZSTD):
            plain = Path(self._scratch.name, path.stem)
            with path.open("rb") as source, plain.open("wb") as target:
                zstandard.ZstdDecompressor().copy_stream(source, target)
            path, head = plain, _head(plain)
        for start, kind in _KINDS.items():
            if head.startswith(start):
                return kind(path, self.notes)
        if head.strip(b"\0"):
            raise InputError(f"{path.name} is not an MCAP file, a rosbag2 database or a ROS 1 bag")
        self.notes.append(f"{path.name} is empty.")
        return None

    @contextmanager
    def _reading(self, path: Path) -> Iterator[Storage | None]:
        damage: tuple[type[Exception], ...] = ()
        try:
            if path not in self._storage:
                self._storage[path] = self._open(path)
            if storage := self._storage[path]:
                damage, repair = storage.errors, storage.repair
            yield storage
        except InputError:
            raise
        except (OSError, zstandard.ZstdError) as error:
            why = getattr(error, "strerror", None) or error
            raise InputError(f"cannot read {path}: {why}") from None
        except damage as error:
            why = str(error).rstrip(".") or "it ends too soon"
            raise InputError(f"{path} is damaged: {why}. {repair}") from None

    @cached_property
    def counts(self) -> Counter[Topic]:
        counts: Counter[Topic] = Counter()
        for path in self._files:
            with self._reading(path) as storage:
                for topic, count in storage.counts().items() if storage else ():
                    counts[_in_full(topic)] += count
        if self._declared not in (None, str(counts.total())):
            self.notes.append(
                f"{METADATA} says {self._declared} messages, but the files hold {counts.total()}."
            )
        return counts

    def listing(self, topics: Collection[Topic] | None = None) -> str:
        """A line for each of these topics, or for all, with its type and count."""
        lines = [
            f"\n  {ascii(topic.name)[1:-1]:.100}  {ascii(topic.type)[1:-1]:.100}"
            + f" as {ascii(topic.encoding)[1:-1]:.20}" * (topic.encoding not in ("cdr", "ros1"))
            + f"  {self.counts[topic]} message{'s' * (self.counts[topic] != 1)}"
            for topic in sorted(self.counts if topics is None else topics)
        ]
        more = len(lines) - MOST_LISTED
        return "".join(lines[:MOST_LISTED]) + f"\n  and {more} more" * (more > 0)

    def messages(self, names: Collection[str] | None = None) -> Iterator[Message]:
        """Those on the named topics, or all, in the order that they were recorded."""
        full: dict[Topic, Topic] = {}
        for path in self._files:
            with self._reading(path) as storage:
                for topic, time, data in storage.messages(names) if storage else ():
                    if data.startswith(_ZSTD) and topic.encoding == "cdr":  # CDR starts with a zero
                        check_unpacked(zstandard.frame_content_size(data))
                        data = zstandard.decompress(data, MAX_BYTES)
                    if topic not in full:
                        full[topic] = _in_full(topic)
                    yield Message(full[topic], time, data)
