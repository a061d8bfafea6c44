"""Everything that a part remembers, as named arrays, so that saving needs no pickle."""

import json
import zlib
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from curiobot.core.errors import InputError

State = dict[str, np.ndarray]


def stream(seed: int, name: str) -> np.random.Generator:
    """The random stream of one stage: the same in any process, whatever other stages draw."""
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"the seed must be a whole number, 0 or more, not {seed!r}")
    return np.random.default_rng([int(seed), zlib.crc32(name.encode())])


def streams_in(state: Mapping[str, np.ndarray]) -> State:
    """The entries that are random generators."""
    texts = {key: value for key, value in state.items() if value.dtype.kind == "U"}
    return {key: value for key, value in texts.items() if "bit_generator" in str(value)}


def nest(prefix: str, state: Mapping[str, np.ndarray]) -> State:
    return {f"{prefix}/{key}": value for key, value in state.items()}


def branch(prefix: str, state: Mapping[str, np.ndarray]) -> State:
    start = f"{prefix}/"
    return {key.removeprefix(start): value for key, value in state.items() if key.startswith(start)}


class Stateful:
    """Saves and restores the attributes that `remembers` names.

    Each is an array, a bool, int or float, a random generator, or a part with its own `state` and
    `restore`; None stands for a part that this preset leaves out. An array keeps its dtype, and
    its shape too unless `resizable` names it.
    """

    remembers: ClassVar[tuple[str, ...]] = ()
    resizable: ClassVar[tuple[str, ...]] = ()

    def state(self) -> State:
        state: State = {}
        for name in self.remembers:
            value = getattr(self, name)
            if isinstance(value, np.random.Generator):
                state[name] = np.array(json.dumps(value.bit_generator.state))
            elif hasattr(value, "state"):
                state |= nest(name, value.state())
            elif isinstance(value, np.ndarray | np.generic | int | float):
                state[name] = np.array(value)
        return state

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        for name in self.remembers:
            try:
                self._restore_one(name, getattr(self, name), state)
            except KeyError:
                raise InputError(f"{name} is missing") from None
            except InputError as error:
                raise InputError(f"{name}/{error}") from None
            except (TypeError, ValueError) as error:
                raise InputError(f"{name} does not fit: {error}") from None

    def _restore_one(self, name: str, now: Any, state: Mapping[str, np.ndarray]) -> None:
        if isinstance(now, np.random.Generator):
            now.bit_generator.state = json.loads(str(state[name]))
        elif hasattr(now, "restore"):
            now.restore(branch(name, state))
        elif isinstance(now, np.ndarray):
            saved = state[name]
            free = name in self.resizable and saved.ndim == now.ndim
            if saved.dtype != now.dtype or not (free or saved.shape == now.shape):
                raise ValueError(f"it is {saved.dtype} {saved.shape}, not {now.dtype} {now.shape}")
            setattr(self, name, saved.copy())
        elif isinstance(now, np.generic | int | float):
            setattr(self, name, state[name].item())
