"""The curious learner: categorise, predict, and act where prediction improves fastest."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.errors import InputError
from curiobot.core.parts import find_part
from curiobot.core.state import Stateful
from curiobot.explore.categories import Categories, Category, Expert, ProgressMeasure
from curiobot.explore.choice import most_promising
from curiobot.explore.paper.error_drop import ErrorDrop
from curiobot.explore.paper.gas import GasCategories
from curiobot.explore.paper.iac import NearestNeighbour, Regions
from curiobot.explore.paper.perceptron import Perceptron
from curiobot.explore.robust.evidence_gas import EvidenceGas
from curiobot.explore.robust.expected_gain import ExpectedGain
from curiobot.explore.robust.kernel_expert import KernelExpert
from curiobot.explore.robust.shared_model import SharedModel
from curiobot.explore.settings import ExploreSettings
from curiobot.explore.spaces import Scaler, VectorLayout

CATEGORIES: dict[str, Callable[..., Categories]] = {
    "gas": GasCategories,
    "evidence_gas": EvidenceGas,
    "regions": Regions,
}
EXPERTS: dict[str, Callable[..., Expert]] = {
    "perceptron": Perceptron,
    "kernel": KernelExpert,
    "nearest": NearestNeighbour,
}
MEASURES: dict[str, Callable[..., ProgressMeasure]] = {
    "error_drop": ErrorDrop,
    "expected_gain": ExpectedGain,
}


class Lesson(NamedTuple):
    """What one transition taught."""

    category: int  # the number of the category that it fell in, in order of birth
    error: float  # the summed squared error of the prediction, with each sense scaled from 0 to 1


class Learner(Stateful):
    # The generator comes last, because new experts draw from it.
    remembers = ("shared", "categories", "interest", "rng")

    def __init__(
        self, senses: Scaler, motors: Scaler, settings: ExploreSettings, rng: np.random.Generator
    ) -> None:
        self.senses, self.motors, self.settings, self.rng = senses, motors, settings, rng
        self.learning = True
        self.interest = 0.0  # the progress that the last chosen action promised
        signed = np.concatenate([senses.low, motors.low]) < 0
        layout = VectorLayout(senses.levels, motors.levels, senses.width, signed)
        expert = find_part(settings.expert.part, EXPERTS)
        progress = find_part(settings.progress.part, MEASURES)
        categories = find_part(settings.categories.part, CATEGORIES)
        self.shared = None
        if issubclass(cast(type, expert), KernelExpert):
            self.shared = SharedModel(settings, layout, rng) if settings.shared.features else None
            expert = partial(expert, shared=self.shared)
        elif categories is EvidenceGas or progress is ExpectedGain:
            raise InputError(
                f"expert.part={settings.expert.part} cannot say how sure it is, which evidence_gas "
                "and expected_gain need: derive it from KernelExpert, or use the paper preset"
            )
        self.categories = categories(
            settings, layout, rng, lambda: (expert(settings, layout, rng), progress(settings))
        )

    def act(self, observation: Any) -> Any:
        """The action that it expects to learn most from."""
        senses, choice = self.senses.encode(observation), self.settings.choice
        action, self.interest = most_promising(
            senses, self.motors, self.categories, choice, self.rng
        )
        return self.motors.decode(action)

    def learn(self, observation: Any, action: Any, next_observation: Any) -> Lesson:
        """Take one transition. While `learning` is off it is only scored and remembered.

        A sense past its bound is learned as the bound, but scored as what it was.
        """
        x = self._vector(observation, action)
        reached, excess = self.senses.encode_with_excess(next_observation)
        outcome = self.senses.outcome(reached)
        if self.learning and excess is None:
            category, error = self.categories.learn(x, outcome)
        else:
            category, actual = self._category(x), outcome if excess is None else outcome + excess
            error = float(((actual - category.expert.predict(x)) ** 2).sum())
            if self.learning:
                category, _ = self.categories.learn(x, outcome)
        if self.shared:
            self.shared.remember(x, reached)
        return Lesson(category.number, error)

    def predict(self, observation: Any, action: Any) -> Any:
        """The observation that it expects next, as a member of the observation space."""
        x = self._vector(observation, action)
        return self.senses.decode(self.senses.likeliest(self._category(x).expert.predict(x)))

    def interrupt(self) -> None:
        """Mark a gap, such as a reset: the next transition does not follow the last."""
        if self.shared:
            self.shared.forget()

    def _vector(self, observation: Any, action: Any) -> Floats:
        return np.concatenate((self.senses.encode(observation), self.motors.encode(action)))

    def _category(self, x: Floats) -> Category:
        return self.categories.members[self.categories.nearest(x[None])[0]]

    def _spaces(self) -> np.ndarray:
        return np.hstack([[c.low, c.high, c.levels] for c in (self.senses, self.motors)])

    def state(self) -> dict[str, np.ndarray]:
        return super().state() | {"spaces": self._spaces()}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        if not np.array_equal(state.get("spaces", ()), self._spaces()):
            raise InputError("spaces differ in shape or bounds")
        super().restore(state)
