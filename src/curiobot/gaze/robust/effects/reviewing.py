"""Taking a better sight of a known effect, so that a poor first one does not stay with it."""

from typing import NamedTuple

from curiobot.core.geometry import Pose
from curiobot.gaze.robust.effects.effect import Effect
from curiobot.gaze.robust.effects.known import FEW, Effects
from curiobot.gaze.robust.effects.noticing import extent_of, prior_as_a_lamp, take_pattern
from curiobot.gaze.robust.vision.patches import Changes, Patch
from curiobot.gaze.robust.vision.stirs import LARGE

LAMP = 0.4  # the prior from which a sight is clear enough to overrule an earlier one


class Review(NamedTuple):
    """An effect, and the changes of a frame in which it lies at `spot`, `radius` pixels wide."""

    effects: Effects
    effect: Effect
    changes: Changes
    gaze: Pose
    spot: tuple[int, int]
    radius: float

    def lamps(self) -> list[tuple[Patch, float]]:
        """The changes by it that could overrule it, with their priors, nearest first."""
        effects, effect, spot = self.effects, self.effect, self.spot
        certain = effect.trusted and (effect.passes or effect.likeness > 0.9)
        if certain or not (effects.given.stillness and effect.extent):
            return []
        near = (p for p in self.changes.patches() if p.distance(spot) < 2 * self.radius)
        judged = ((patch, prior_as_a_lamp(effects, patch)) for patch in near)
        return sorted((it for it in judged if it[1] > LAMP), key=lambda it: it[0].distance(spot))

    def improve(self) -> bool:
        """Take what is clearer or more whole. Returns False if the change is another lamp's."""
        effect = self.effect
        if effect.inherited:
            self._adopt()
        for patch, prior in () if effect.inherited else self.lamps()[:1]:
            going = patch.change * effect.change < 0
            plausible = (effect.likeness > 0.3 or effect.trusted) and (effect.on or not going)
            if not (plausible and self._is_alike(patch)):
                if patch.likeness > effect.likeness + 0.1:
                    return False
            elif prior > effect.prior and not patch.cut:
                take_pattern(self.effects, effect, patch, self.gaze)
                effect.prior = prior
                if going:
                    effect.rescale(1, 0)
        if effect.partial and effect.extent and not effect.on:
            self._complete()
        return True

    def _complete(self) -> None:
        effects, effect = self.effects, self.effect
        least = 0.2 if effects.crowd > FEW else 0
        for patch in self.changes.patches():
            on_it = patch.distance(self.spot) < max(self.radius, patch.radius) + 2
            more = on_it and extent_of(effects, patch) > effect.extent and patch.likeness >= least
            if more and patch.change * effect.change > 0:
                take_pattern(effects, effect, patch, self.gaze)

    def _adopt(self) -> None:
        """Of an effect from an earlier release only the place and the change are known."""
        effect = self.effect
        for patch in self.changes.patches():
            on_it = patch.distance(self.spot) < max(patch.radius, 3) and not patch.cut
            going = patch.change * effect.change < 0
            plausible = abs(patch.change) > abs(effect.change) / 3 and (effect.lingers or not going)
            modest = extent_of(self.effects, patch) < LARGE or patch.distance(self.spot) < 2
            first = not effect.extent and (patch.likeness > 0.2 or modest)
            if on_it and plausible and (first or patch.likeness > effect.likeness + 0.2):
                take_pattern(self.effects, effect, patch, self.gaze)

    def renew(self) -> bool:
        """If it has plainly come though its pattern does not fit, what it lights has changed."""
        effect = self.effect
        if not (effect.trusted and effect.extent) or effect.on:
            return False
        least = 0.8 if self.effects.crowd > FEW else effect.likeness - 0.2
        for patch in self.changes.patches():
            as_strong = abs(patch.change - 1.1 * effect.change) < abs(effect.change) / 2
            if as_strong and not patch.cut and self._is_alike(patch) and patch.likeness > least:
                take_pattern(self.effects, effect, patch, self.gaze)
                return True
        return False

    def _is_alike(self, patch: Patch) -> bool:
        size = extent_of(self.effects, patch) / self.effect.extent
        return patch.distance(self.spot) < 0.4 * self.radius and 0.6 < size < 1.6
