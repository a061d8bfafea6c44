"""Whether a replay repeats its recording: each step's numbers, and each checkpoint's digests."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from curiobot.analysis.words import counted
from curiobot.bags.recording import STATE, digests, other_version
from curiobot.runs.plan import Plan, Rows

_WORDS = {"checksum": "the frame's checksum"}


def numbers(rows: Rows, signals: Mapping[str, Any]) -> dict[str, float]:
    """A step's frame checksum, records and action, in the order that they arise. No NaN."""
    found = {"checksum": signals["admission"].checksum}
    for name in rows.records:
        if name in signals:
            found |= {f"{name}.{key}": x for key, x in signals[name]._asdict().items()}
    action = zip(rows.stack.action_columns, rows.action(signals), strict=True)
    return found | {name: value for name, value in action if not math.isnan(value)}


class Verification:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._rows = plan, Rows(plan)
        self._other, self._unweighed = other_version(plan), False
        self.steps = 0  # that agree
        self._step: int | None = None  # the last of them, by its number in the recording
        self._weighed: int | None = None  # the last after which the state agreed too
        self._due: dict[str, float] = {}
        self.differs_at: int | None = None

    @property
    def wants_state(self) -> bool:
        """Whether the recording has a checkpoint after the last step."""
        return bool(self._due)

    def step(self, expected: Mapping[str, float], signals: Mapping[str, Any]) -> str | None:
        """How this step differs, if it does."""
        recorded = {key: x for key, x in expected.items() if not key.startswith(STATE)}
        step, before = int(recorded.pop("step")), self._step
        if before is not None and step != before + 1:
            return self._differs(before + 1, f"the recording goes on with step {step}")
        self._step, actual = step, numbers(self._rows, signals)
        for key in actual | recorded:
            if actual.get(key) != recorded.get(key):
                now, then = (_shown(values.get(key)) for values in (actual, recorded))
                how = f"{_WORDS.get(key, key)} is {now}, but was {then}"
                if self._other and key != "checksum":
                    how += f". The frames and settings are the same, but {self._other}, and only "
                    how += "that one can verify it. Without --verify it replays as usual"
                return self._differs(step, how)
        self.steps += 1
        self._due = {key: x for key, x in expected.items() if key.startswith(STATE)}
        return None

    def state(self, state: Mapping[str, np.ndarray]) -> str | None:
        """How the state after the last step differs, if it was recorded and does."""
        due, self._due = self._due, {}
        if not due or self._step is None:
            return None
        actual = digests(self._plan, state)
        if unlike := [key.removeprefix(STATE) for key in actual if actual[key] != due.get(key)]:
            if not self._other:
                return self._differs(self._step, f"it leaves other weights in {', '.join(unlike)}")
            self._unweighed = True  # it saved them under other names, or in another form
        self._weighed = self._step
        return None

    def _differs(self, step: int, how: str) -> str:
        self.differs_at = step
        return f"step {step} is the first that differs from the recording: {how}"

    def sentence(self) -> str:
        steps = counted(self.steps, "step")
        text = f"Verified: the inputs and decisions of {steps} came out as recorded"
        if self._unweighed:
            return f"{text}. The weights cannot be compared, because {self._other}."
        if self._weighed == self._step:
            return f"{text}, and so did the final weights."
        if self._weighed is None:
            return f"{text}. No weights were compared, as no checkpoint was recorded in them."
        return f"{text}, and so did the weights at the last checkpoint, after step {self._weighed}."


def _shown(value: float | None) -> str:
    return "absent" if value is None else repr(float(value)).removesuffix(".0")
