"""Gives each frame, live or from a bag, its true time and the head's pose at that time."""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low
from typing import Generic, NamedTuple, TypeVar

from curiobot.core.arrays import Rgb
from curiobot.core.geometry import Pose
from curiobot.sensing.early_stamps import LEAST, EarlyStamps
from curiobot.sensing.joints import RESTART, HeadJoints
from curiobot.sensing.stamps import AHEAD, JUDGED, SECOND, Stamps, possible

WAITING = 64  # frames kept while the joint state that follows them has not come
STRAIGHT_AHEAD = Pose(0.0, 0.0)
Message = TypeVar("Message")


class Timing(NamedTuple):
    time: int  # ns, by the joints' clock if there are joints
    stamp: int  # the same, before it was corrected by the picture
    arrival: int  # by the receiver's clock
    pose: Pose | None
    interval: int  # the camera's usual one, or 0 until that is known
    jumped: bool  # times are now reckoned in another way than the last frame's


class Pairing(Generic[Message]):
    """Frames are compared with the `head`'s joint states, or with the receiver's clock if `timed`.

    A fixed camera is compared with nothing, so its clock may be any.
    """

    def __init__(self, head: HeadJoints | None, reach: int, timed: bool = False) -> None:
        self.head, self._reach, self.timed = head, reach, timed
        self.notes: dict[str, str] = {}  # for the user: the latest of each kind
        self._stamps = Stamps()
        self._early = EarlyStamps(head) if head else None
        self.offset = 0  # by which the stamps are known to be early
        self._times: deque[int] = deque(maxlen=JUDGED)
        self._unjudged: deque[tuple[int | None, int, Message]] = deque(maxlen=WAITING)
        self._waiting: deque[tuple[Timing, Message]] = deque()
        self._reckoning: tuple[bool, int] | None = None

    def add(self, stamp: int | None, arrival: int, message: Message) -> None:
        self._unjudged.append((stamp, arrival, message))

    def ready(self, everything: bool = False) -> Iterator[tuple[Timing, Message]]:
        """The frames that the joint states have caught up with, oldest first."""
        head, waiting = self.head, self._waiting
        if head and not head.known:
            return
        while self._unjudged:
            stamp, arrival, message = self._unjudged.popleft()
            waiting.append((self._timing(stamp, arrival), message))
        while waiting:
            timing, message = waiting[0]
            # One from further ahead than this is from before the joints' clock went back.
            due = not head or not 0 < timing.time - head.newest < 5 * RESTART
            if not (due or everything or len(waiting) > WAITING):
                return
            waiting.popleft()
            pose = head.at(timing.time, self._reach) if head else STRAIGHT_AHEAD
            yield timing._replace(pose=pose), message

    def _timing(self, stamp: int | None, arrival: int) -> Timing:
        delay, now = None if stamp is None else arrival - stamp, arrival
        if self.head:
            now -= self.head.delay
            if delay is not None:  # joint states may honestly come later than the frames
                honest = possible(delay) and possible(self.head.delay)
                delay = max(delay - self.head.delay, 0) if honest else delay - self.head.delay
        elif not self.timed:
            if delay is not None and delay < -AHEAD:
                self.notes["clock"] = f"The camera's clock is {-delay / SECOND:.1f} s ahead."
            delay = None
        time, doubt = self._stamps.time(stamp, now, delay), self._stamps.doubt
        if doubt:
            self.notes["stamps"] = f"The frames {doubt}, so each is timed by its arrival."
        if offset := 0 if doubt else self.offset:
            self.notes["offset"] = (
                f"The picture shows that the stamps of the {'frames' if offset > 0 else 'joints'} "
                f"are about {abs(offset) / SECOND:.1f} s early. That is allowed for."
            )
        self._times.append(time)
        intervals = [later - earlier for earlier, later in pairwise(self._times)]
        interval = median_low(intervals) if len(intervals) > 1 else 0
        before, self._reckoning = self._reckoning, (bool(doubt), offset)
        return Timing(
            time + offset, time, arrival, None, interval, before not in (None, self._reckoning)
        )

    @property
    def delay(self) -> int:
        """The usual one, from a frame's stamp to its arrival, if its stamp counts."""
        return 0 if self._stamps.doubt else self._stamps.delay

    @property
    def wants_pictures(self) -> bool:
        """Whether the stamps leave room to be too early, which only the picture can tell."""
        if self._early is None or self._stamps.doubt:
            return False
        return max(self._room) > LEAST or self.offset != 0

    @property
    def _room(self) -> tuple[int, int]:
        """How early the joints' stamps can be, and the frames': none was read after it came."""
        joints = self.head.delay if self.head and possible(self.head.delay) else 0
        return joints, self._stamps.delay

    def see(self, timing: Timing, frame: Rgb) -> None:
        if self._early and self.wants_pictures:
            self.offset = self._early.see(timing.stamp, frame, self.offset, *self._room)
