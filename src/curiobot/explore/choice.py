"""Choosing an action (section 1.2 of the paper). It reads the categories, and changes nothing."""

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.explore.categories import Categories
from curiobot.explore.settings import ChoiceSettings
from curiobot.explore.spaces import Scaler


def most_promising(
    senses: Floats,
    motors: Scaler,
    categories: Categories,
    settings: ChoiceSettings,
    rng: np.random.Generator,
) -> tuple[Floats, float]:
    """The best of some random motor vectors, or now and then just any, and its progress."""
    count = 1 if rng.random() < settings.random else settings.candidates
    candidates, members = motors.sample(count, rng, senses), categories.members
    scores = [
        members[unit].progress.score(members[unit].expert, candidates[row])
        for row, unit in enumerate(categories.nearest(candidates))
    ]
    if settings.temperature:  # an exponential race: each wins as its score ^ (1 / temperature)
        best = int((scores / rng.standard_exponential(count) ** settings.temperature).argmax())
    else:
        best = scores.index(max(scores))
    return candidates[best, len(senses) :], scores[best]
