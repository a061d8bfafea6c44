"""Categories of sensorimotor experience, each with its own expert and measure of progress."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.errors import InputError
from curiobot.core.state import State, Stateful, branch, nest
from curiobot.explore.experts import Expert
from curiobot.explore.gas import Gas
from curiobot.explore.progress import Progress
from curiobot.explore.search import Indices
from curiobot.explore.settings import ExploreSettings
from curiobot.explore.spaces import Layout


class Category(Stateful):
    remembers: ClassVar[tuple[str, ...]] = ("number", "visits", "expert", "progress")

    def __init__(self, number: int, expert: Expert, progress: Progress) -> None:
        self.number = number  # in order of birth; its place in the list changes as others go
        self.visits = 0
        self.expert, self.progress = expert, progress

    def learn(self, x: Floats, outcome: Floats) -> float:
        error = self.expert.learn(x, outcome)
        self.progress.record(error)
        self.visits += 1
        return error


NewParts = Callable[[], tuple[Expert, Progress]]


class Categories(Stateful, ABC):
    """A division of the sensorimotor space that changes with experience."""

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
    def nearest(self, points: Floats) -> Indices:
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


class GasCategories(Categories):
    """The paper's: one category for each unit of an Equilibrium GNG, born and removed with it."""

    remembers = ("gas",)

    def __init__(
        self,
        settings: ExploreSettings,
        layout: Layout,
        rng: np.random.Generator,
        new_parts: NewParts,
    ) -> None:
        super().__init__(new_parts)
        first_two = rng.random((2, len(layout.levels)))
        self.gas = Gas(settings.gas, first_two, settings.categories.limit, len(layout.senses))
        self.members = [self.newborn(), self.newborn()]

    @property
    def units(self) -> Floats:
        return self.gas.units

    @property
    def edges(self) -> Indices:
        return self.gas.edges

    def nearest(self, points: Floats) -> Indices:
        return self.gas.nearest(points)

    def learn(self, x: Floats, outcome: Floats) -> tuple[Category, float]:
        category = self.members[self.gas.adapt(x)]
        for unit in self.gas.prune():
            del self.members[unit]
        if self.gas.grow():
            self.members.append(self.newborn())
        return category, category.learn(x, outcome)
