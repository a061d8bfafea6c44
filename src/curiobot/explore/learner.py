"""The curious learner: categorise, predict, and act where prediction improves fastest."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from curiobot.core.errors import InputError
from curiobot.core.parts import find_part
from curiobot.core.state import Stateful
from curiobot.explore.categories import Categories, GasCategories
from curiobot.explore.experts import Expert, NearestNeighbour, Perceptron
from curiobot.explore.progress import ErrorDrop, Progress
from curiobot.explore.regions import Regions
from curiobot.explore.settings import ExploreSettings
from curiobot.explore.spaces import Codec, Layout

CATEGORIES: dict[str, Callable[..., Categories]] = {"gas": GasCategories, "regions": Regions}
EXPERTS: dict[str, Callable[..., Expert]] = {"perceptron": Perceptron, "nearest": NearestNeighbour}
MEASURES: dict[str, Callable[..., Progress]] = {"error_drop": ErrorDrop}


class Lesson(NamedTuple):
    """What one transition taught."""

    category: int  # the number of the category that it fell in, in order of birth
    error: float  # the summed squared error of the prediction, with each sense scaled from 0 to 1


class Learner(Stateful):
    remembers = ("categories", "interest", "rng")  # the generator last: new experts draw from it

    def __init__(
        self, senses: Codec, motors: Codec, settings: ExploreSettings, rng: np.random.Generator
    ) -> None:
        self.senses, self.motors, self.settings, self.rng = senses, motors, settings, rng
        self.learning = True
        self.interest = 0.0  # the progress that the last chosen action promised
        signed = np.concatenate([senses.low, motors.low]) < 0
        layout = Layout(senses.levels, motors.levels, senses.width, signed)
        expert = find_part(settings.expert.part, EXPERTS)
        progress = find_part(settings.progress.part, MEASURES)
        self.categories = find_part(settings.categories.part, CATEGORIES)(
            settings, layout, rng, lambda: (expert(settings, layout, rng), progress(settings))
        )

    def act(self, observation: Any) -> Any:
        """The most promising of some random actions; now and then, just a random one."""
        senses, choice = self.senses.encode(observation), self.settings.choice
        count = 1 if self.rng.random() < choice.random else choice.candidates
        motors = self.motors.sample(count, self.rng)
        candidates = np.empty((count, len(senses) + self.motors.size))
        candidates[:, : len(senses)], candidates[:, len(senses) :] = senses, motors
        members = self.categories.members
        matched = [members[unit] for unit in self.categories.nearest(candidates).tolist()]
        scores = [c.progress.score(c.expert, x) for c, x in zip(matched, candidates, strict=True)]
        self.interest = max(scores)
        return self.motors.decode(motors[scores.index(self.interest)])

    def learn(self, observation: Any, action: Any, next_observation: Any) -> Lesson:
        """Take one transition. While `learning` is off it is only scored."""
        x = np.concatenate((self.senses.encode(observation), self.motors.encode(action)))
        outcome = self.senses.outcome(self.senses.encode(next_observation))
        if self.learning:
            category, error = self.categories.learn(x, outcome)
        else:
            category = self.categories.members[self.categories.nearest(x[None])[0]]
            error = float(((outcome - category.expert.predict(x)) ** 2).sum())
        return Lesson(category.number, error)

    def predict(self, observation: Any, action: Any) -> Any:
        """The observation that it expects next, as a member of the observation space."""
        x = np.concatenate((self.senses.encode(observation), self.motors.encode(action)))
        category = self.categories.members[self.categories.nearest(x[None])[0]]
        return self.senses.decode(self.senses.likeliest(category.expert.predict(x)))

    def interrupt(self) -> None:
        """Mark a gap, such as a reset: the next transition does not follow the last."""

    def _spaces(self) -> np.ndarray:
        return np.hstack([[c.low, c.high, c.levels] for c in (self.senses, self.motors)])

    def state(self) -> dict[str, np.ndarray]:
        return super().state() | {"spaces": self._spaces()}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        if not np.array_equal(state.get("spaces", ()), self._spaces()):
            raise InputError("spaces differ in shape or bounds")
        super().restore(state)
