"""Other people's bags: find the camera, and give each frame the pose at its time."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from curiobot.bags.bag import Bag
from curiobot.bags.cdr import CAMERA_INFO, COMPRESSED, IMAGE, JOINT_STATE, Message, Topic
from curiobot.bags.shot import AHEAD, Shot
from curiobot.core.camera import Pose
from curiobot.core.clock import nanoseconds, stamp_of
from curiobot.core.errors import InputError
from curiobot.core.track import Track
from curiobot.runs.settings import RunSettings

PEEK = 200  # messages in which the head's joints, or a stamp, are looked for
WAITING = 64  # frames kept while the joint state that follows them has not been read
LAP = 10**9  # ns by which stamps must go back to be a new start, and not just out of order


def _topics(bag: Bag, *kinds: str) -> list[Topic]:
    return [
        topic
        for topic, count in bag.counts.items()
        if count and topic.type in kinds and topic.encoding in ("cdr", "ros1")
    ]


def _named(topics: list[Topic], name: str) -> list[Topic]:
    return [topic for topic in topics if topic.name.strip("/") == name.strip("/")]


def find_camera(bag: Bag, wanted: str) -> Topic:
    if not (images := _topics(bag, IMAGE, COMPRESSED)):
        has = f"Its topics are:{bag.listing()}" if bag.counts else "It has no topic at all."
        raise InputError(
            f"{bag.path} has no image topic (sensor_msgs Image or CompressedImage, serialised by "
            "ROS, with a message on it). " + "".join(f"{note} " for note in bag.notes) + has
        )
    if wanted:
        found, problem = _named(images, wanted), f"has no image topic {wanted!r:.100}"
    else:
        problem = "has several image topics"
        twins = {f"{topic.name}/compressed" for topic in images}
        found = [topic for topic in images if topic.name not in twins]
        # In a bag of a whole curiobot graph, the others are its own maps.
        inner = any(topic.name.endswith("/gate/view") for topic in bag.counts)
        found = [topic for topic in found if not inner or "camera/image_raw" in topic.name]
    if len(found) != 1:
        raise InputError(f"{bag.path} {problem}. Choose with --topic:{bag.listing(images)}")
    return found[0]


class ForeignBag:
    """Frames and joints are paired by their headers, whatever clock the recorder kept."""

    def __init__(self, bag: Bag, run: RunSettings, with_head: bool) -> None:
        self._bag, self._given, self.notes, self.close = bag, run.replay, bag.notes, bag.close
        self._reach = nanoseconds(run.live.max_joint_age)
        self._unstamped: dict[Topic, bool] = {}
        self._camera = find_camera(bag, run.replay.topic)
        self.frames = bag.counts[self._camera]
        self.notes.append(f"The camera is {self._camera.name!a:.100}, with {self.frames} frames.")
        self._joints = self._find_joints() if with_head and not run.live.fixed_camera else None
        base = self._camera.name.removesuffix("/compressed").rpartition("/")[0]
        infos = _named(_topics(bag, CAMERA_INFO), f"{base}/camera_info")
        self._info = infos[0] if infos and with_head else None

    def _find_joints(self) -> Topic | None:
        topics, given = _topics(self._bag, JOINT_STATE), self._given
        if given.joint_topic:
            found = _named(topics, given.joint_topic)
        else:  # a gaze/target names the same joints, but is a command
            found = [topic for topic in topics if topic.name.endswith("joint_states")]
        near = set(self._camera.name.split("/"))  # a bag may hold several robots
        found.sort(key=lambda topic: -len(set(topic.name.split("/")) & near))
        seen: set[str] = set()
        for topic in found:
            for message in islice(self._bag.messages([topic.name]), PEEK):
                if (state := self._decoded(message)) and self._pose(state):
                    return topic
                seen.update(state.name if state else ())
        lack = f"no joint states name both {given.pan_joint} and {given.tilt_joint}"
        lack += f" (they name {ascii(sorted(seen))[1:-1]:.300})" * bool(seen)
        if given.joint_topic or given.pan_joint != "pan_joint" or given.tilt_joint != "tilt_joint":
            raise InputError(f"in {self._bag.path}, {lack}{self._bag.listing(topics)}")
        self.notes.append(f"The camera counts as fixed: {lack}.")
        return None

    def _decoded(self, message: Message) -> Any:
        try:
            return message.decode()
        except InputError as error:
            if (note := f"Skipped: {error}.") not in self.notes:
                self.notes.append(note)
            return None

    def _pose(self, state: Any) -> Pose | None:
        angles = dict(zip(state.name, state.position.tolist(), strict=False))
        names = self._given.pan_joint, self._given.tilt_joint
        pose = Pose(*(angles.get(name, math.nan) for name in names))
        return pose if all(map(math.isfinite, pose)) else None

    def shots(self) -> Iterator[Shot]:
        paired = unpaired = 0
        for shot, pose in self._with_poses():
            paired, unpaired = paired + bool(pose), unpaired + (not pose)
            if pose:
                yield shot._replace(pose=pose)
        lack = f"no joint state within live.max_joint_age = {self._reach / 1e9:g} s of"
        if unpaired and not paired:
            raise InputError(
                f"{self._bag.path} has {lack} any frame, so their clocks differ. To do without "
                "the joints, set live.fixed_camera=true"
            )
        if unread := self.frames - paired - unpaired:
            self.notes.append(f"Of the {self.frames} frames that it lists, {unread} were not read.")
        if unpaired:
            self.notes.append(f"Skipped: there is {lack} {unpaired} of the frames.")

    def _with_poses(self) -> Iterator[tuple[Shot, Pose | None]]:
        track, newest = Track(), -(2**63)
        waiting: deque[Shot] = deque()

        def release(every: bool) -> Iterator[tuple[Shot, Pose | None]]:
            while waiting and (every or len(waiting) > WAITING or waiting[0].stamp <= newest):
                shot = waiting.popleft()
                yield shot, track.at(shot.stamp, self._reach) if self._joints else AHEAD

        topics = [topic for topic in (self._camera, self._joints, self._info) if topic]
        # The first frames may have been recorded just before their calibration.
        info = self._info and self._decoded(next(self._bag.messages([self._info.name])))
        for message in self._bag.messages([topic.name for topic in topics]):
            if message.topic == self._info:
                info = self._decoded(message) or info
            elif message.topic in topics and (decoded := self._decoded(message)):
                stamp = stamp_of(decoded) or message.time * self._is_unstamped(message.topic)
                if message.topic == self._camera:
                    waiting.append(Shot(stamp, decoded, camera_info=info, topic=self._camera.name))
                elif (pose := self._pose(decoded)) and not newest - LAP < stamp < newest:
                    yield from release(every=stamp < newest)
                    track.add(newest := stamp, pose)
                yield from release(every=not self._joints)
        yield from release(every=True)

    def _is_unstamped(self, topic: Topic) -> bool:
        """Whether its driver leaves every stamp at zero. A simulation only starts there."""
        if topic not in self._unstamped:
            first = map(self._decoded, islice(self._bag.messages([topic.name]), PEEK))
            self._unstamped[topic] = not any(message and stamp_of(message) for message in first)
        return self._unstamped[topic]
