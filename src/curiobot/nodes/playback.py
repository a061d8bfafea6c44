"""A recording's shots as the signals of steps, decoded as a live gate would decode them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from curiobot.bags.admission import Admission
from curiobot.bags.cdr import Message
from curiobot.bags.recording import ADMISSIONS, DIGESTS, RECORDED, named
from curiobot.bags.request import replay_job
from curiobot.bags.shot import Shot, Source
from curiobot.bags.verify import numbers
from curiobot.core.arrays import Rgb, as_rgb
from curiobot.core.clock import nanoseconds
from curiobot.core.errors import InputError
from curiobot.nodes.images import to_rgb
from curiobot.nodes.messages import codec, to_lens
from curiobot.runs.log import Rows
from curiobot.runs.plan import Plan
from curiobot.runs.request import Job

HOPELESS = 100  # unusable frames at the start, after which no more are tried


class Scene(NamedTuple):
    stamp: int  # ns
    signals: dict[str, Any]


def _frame(plan: Plan, shot: Shot) -> Rgb:
    frame = as_rgb(shot.image) if isinstance(shot.image, np.ndarray) else to_rgb(shot.image)
    try:
        lens = shot.camera_info and to_lens(shot.camera_info)
    except InputError as error:
        raise InputError(f"its camera_info is unusable: {error}") from None
    if not lens:
        return frame
    return lens.rectify(frame, plan.settings.camera.fov_x, plan.settings.camera.fov_y)


def _decoded(kind: Any, message: Message) -> Any:
    try:
        return codec(kind).decode(message.data)[1]
    except InputError as error:
        raise InputError(f"a message on {message.topic.name} is unusable: {error}") from None


def _expected(plan: Plan, rows: Rows, step: Mapping[str, Message], admission: Admission) -> Any:
    signals: dict[str, Any] = {"admission": admission}
    for name in rows.reads:
        kind, topic, _ = plan.wiring.signals[name]
        if message := step.get(RECORDED + topic):
            signals[name] = _decoded(kind, message)
    if plan.stack.action not in signals:
        raise InputError("its decision is not in the bag")
    state = named(step[DIGESTS.name]) if DIGESTS.name in step else {}
    return {"step": admission.step} | numbers(rows, signals) | state


def _recorded(plan: Plan, rows: Rows, shot: Shot, step: Mapping[str, Message]) -> dict[str, Any]:
    admission = _decoded(Admission, step[ADMISSIONS.name])
    try:
        signals = {"image": _frame(plan, shot), "switches": admission}
        if plan.run.replay.verify:
            signals["expected"] = _expected(plan, rows, step, admission)
    except InputError as error:
        raise InputError(f"step {admission.step} of the recording is unusable: {error}") from None
    return signals


def scenes(plan: Plan, source: Source) -> Iterator[Scene]:
    """Every step of our own bag must play. Another's unusable frames are skipped, with a note."""
    rows, period = Rows(plan), nanoseconds(plan.run.period)
    late = period + nanoseconds(plan.run.live.max_gap)
    last: int | None = None
    due = skipped = 0
    why = "there is none"
    for shot in source.shots():
        stamp = shot.stamp
        if last is not None and 0 <= last - stamp < 1000:  # a step is known by its stamp
            stamp = last + 1
        if shot.recorded:
            signals = _recorded(plan, rows, shot, shot.recorded)
        elif last is not None and plan.run.replay.thin and last <= stamp < due:
            continue
        else:
            try:
                if not -(2**31) <= stamp // 10**9 < 2**31:
                    raise InputError("its time does not fit in a ROS stamp")
                gap = last is not None and stamp - last > late
                signals = {"image": _frame(plan, shot), "switches": Admission(0, 0, True, gap)}
            except InputError as error:
                skipped, why = skipped + 1, str(error)
                if last is None and skipped >= HOPELESS:
                    break
                continue
            due = max(due + period if last is not None and stamp > last else 0, stamp + period // 2)
        yield Scene(last := stamp, signals | {"joints": shot.pose})
    if last is None:
        notes = "".join(f" {note}" for note in source.notes)
        raise InputError(f"no frame of {plan.run.replay.source} can be used: {why}.{notes}")
    if skipped:
        source.notes.append(f"Skipped: {skipped} of the frames. Of the last, {why}.")


def checked_replay(
    source: Path,
    stack: str | None,
    values: Mapping[str, Any],
    params: Path | None = None,
    out: Path | None = None,
    *,
    namespace: str | None = None,
) -> Job:
    """The job of a replay, once a frame of it has been seen to play."""
    return replay_job(
        source, stack, values, params, out, lambda *opened: next(scenes(*opened)), namespace
    )
