"""Stands between a user's own class and the stages that trust what it writes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from curiobot.core.errors import InputError
from curiobot.core.state import Stateful


class UserPart(Stateful):
    """Gives each value the type that it would have after a topic, and refuses NaN.

    The class needs only `step`, and may change the arrays that it is given.
    If it has `state` and `restore`, checkpoints hold its memory.
    """

    remembers = ("part",)

    def __init__(self, part: Any, kinds: Mapping[str, Any]) -> None:
        self.part, self.kinds = part, kinds

    def step(self, *inputs: Any) -> tuple[Any, ...]:
        outputs = self.part.step(*[x.copy() if isinstance(x, np.ndarray) else x for x in inputs])
        if type(outputs) is not tuple or len(outputs) != len(self.kinds):
            raise self._refusal(f"must return a tuple of ({', '.join(self.kinds)},)")
        return tuple(map(self._checked, self.kinds, outputs))

    def feedback(self, *decided: Any) -> None:
        self.part.feedback(*decided)

    def _checked(self, name: str, value: Any) -> Any:
        kind = self.kinds[name]
        if isinstance(kind, str):  # its message says what it may be
            return value
        if isinstance(kind, tuple):
            value = np.array(value, np.float32)
            if value.shape != kind:
                raise self._refusal(f"gave {name} the shape {value.shape}, not {kind}")
        elif isinstance(value, kind):
            value = kind(*map(float, value))
        else:
            raise self._refusal(f"must give {name} as a {kind.__name__}")
        if not np.isfinite(value).all():
            raise self._refusal(f"put NaN or infinity in {name}")
        return value

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"{type(self.part).__name__}.step {problem}")
