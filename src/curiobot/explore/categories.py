"""Categories of sensorimotor experience, each with its own expert and measure of progress."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar, Protocol

import numpy as np

from curiobot.core.arrays import Floats, Indices
from curiobot.core.errors import InputError
from curiobot.core.state import State, Stateful, branch, nest


class Saved(Protocol):
    def state(self) -> State: ...

    def restore(self, state: Mapping[str, np.ndarray]) -> None: ...


class Expert(Saved, Protocol):
    """One category's predictor, built as `Expert(settings, layout, rng)`. Numbers are 0 to 1."""

    def predict(self, x: Floats) -> Floats: ...

    def learn(self, x: Floats, outcome: Floats) -> float:
        """Take one example. Returns the summed squared error that it made before learning."""


class ProgressMeasure(Saved, Protocol):
    """One category's measure, built as `ProgressMeasure(settings)`."""

    def record(self, error: float) -> None:
        """Take the error that the category's expert has just made."""

    def score(self, expert: Expert, x: Floats) -> float:
        """The interest of trying `x`, which falls in this category. The highest is tried."""


class Category(Stateful):
    remembers: ClassVar[tuple[str, ...]] = ("number", "visits", "expert", "progress")

    def __init__(self, number: int, expert: Expert, progress: ProgressMeasure) -> None:
        self.number = number  # in order of birth; its place in the list changes as others go
        self.visits = 0
        self.expert, self.progress = expert, progress

    def learn(self, x: Floats, outcome: Floats) -> float:
        error = self.expert.learn(x, outcome)
        self.progress.record(error)
        self.visits += 1
        return error


NewParts = Callable[[], tuple[Expert, ProgressMeasure]]


class Categories(Stateful, ABC):
    """A division of the sensorimotor space that changes with experience, into its `members`."""

    def __init__(self, new_parts: NewParts) -> None:
        self.new_parts = new_parts
        self.members: list[Category] = []
        self.births = 0

    @property
    @abstractmethod
    def units(self) -> Floats:
        """A typical sensorimotor vector for each member."""

    @property
    def edges(self) -> Indices:
        """The pairs of members that are neighbours."""
        return np.zeros((0, 2), np.int64)

    @abstractmethod
    def nearest(self, points: Floats) -> list[int]:
        """The member that each row of `points` falls in."""

    @abstractmethod
    def learn(self, x: Floats, outcome: Floats) -> tuple[Category, float]:
        """Take one example. Returns the category that it fell in, and that one's error."""

    def newborn(self) -> Category:
        self.births += 1
        return Category(self.births - 1, *self.new_parts())

    def state(self) -> State:
        state = super().state()
        state |= {"births": np.array(self.births), "size": np.array(len(self.members))}
        for index, member in enumerate(self.members):
            state |= nest(f"members/{index}", member.state())
        return state

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        saved: dict[str, State] = {}
        for key, value in branch("members", state).items():
            index, _, name = key.partition("/")
            saved.setdefault(index, {})[name] = value
        self.members = [self.newborn() for _ in saved]
        for place, member in enumerate(self.members):
            member.restore(saved.get(str(place), {}))
        super().restore(state)
        self.births = int(state["births"])
        if not len(self.members) == len(self.units) == state["size"]:
            raise InputError("members are missing")
