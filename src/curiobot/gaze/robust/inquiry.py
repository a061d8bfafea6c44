"""From the evidence on one effect to the look that should teach most about it."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from curiobot.core.arrays import Floats
from curiobot.gaze.geometry import directions
from curiobot.gaze.robust.effects.effect import HISTORY, LONGEST, ON, UNSEEN, Effect
from curiobot.gaze.robust.effects.known import Effects
from curiobot.gaze.robust.evidence import DWELLS, EXACT, LOOSE, RADII, UNWATCHED, Outcomes, Table
from curiobot.gaze.robust.skills import NONE, RELIABLE, Link
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import TICK

CAUSED = 4.0  # prior odds that a lamp answers to the gaze
NEEDS = 0.3  # prior odds that a button needs a given effect, which was on
TIMED, TOGGLES = 0.3, 0.6  # the priors of an effect that lingers
INVERTED = 0.1, 3.0  # and that it is the end of another, if it brightened and if it darkened
ENDED = 0.3  # the same for one that darkened, before it has lingered
VARIES = 0.1  # the prior of a lamp whose lag varies
MAX_NEEDS = 3  # effects that are considered as what another needs
ONE_BUTTON = math.radians(6.5)  # a look this near a skill's cause may have pressed its button
LIKELIEST = 160  # cells, among which a look is chosen
HIT = 1.0  # nats that a hit is worth as proof, beyond what it tells of the button's place
SURE = 0.93  # the probability from which a question is settled
RIVAL = 0.04  # the probability of a distant place, from which it is tried too
POSSIBLE = 0.02  # and that below which an answer is given up
GLANCED = 8  # ticks for which an effect that was just seen on is taken to stay on
ENOUGH = 12  # hits after which a button's middle may stay in doubt
LAGS = 0.08, 0.5, 0.92  # the quantiles of the earliest, the usual and the latest lag
ESTABLISHED = 3.0  # nats of support from which it asks what the effect needs
_ALWAYS = np.ones(HISTORY, bool)


class Account(NamedTuple):
    """One kind of hypothesis, and its table."""

    odds: float
    table: Table
    toggles: bool
    inverted: bool
    needs: int

    def is_like(self, other: "Account") -> bool:
        """In all but what it needs."""
        same_lag = self.table.spread is other.table.spread
        return same_lag and (self.toggles, self.inverted) == (other.toggles, other.inverted)


def depth(effect: int, skills: Sequence[Link]) -> int:
    """How many looks it takes to bring about an effect."""
    needs, looks = {skill.effect: skill.needs for skill in skills}, 0
    while effect in needs:
        effect, looks = needs.pop(effect), looks + 1
    return looks


class Inquiry:
    def __init__(self, settings: GazeSettings, effects: Effects, skills: Sequence[Link]) -> None:
        self.given, self.effects, self.skills = settings.skills, effects, skills
        self.longest = round(self.given.max_delay / TICK)
        self.limits = np.radians([settings.head.pan_limit, settings.head.tilt_limit])

    def update(self, guess: Link) -> None:
        """Make `guess` the next thing to try for its effect, leaving out what skills explain."""
        effect = self.effects[guess.effect]
        effect.news, guess.promise, guess.settled = False, 0.0, False
        accounts = [account for account in self._accounts(effect, guess) if account.odds > 0]
        if not accounts:
            return
        chosen, total = max(accounts, key=lambda a: a.odds), sum(a.odds for a in accounts)
        unexplained = len(chosen.table.unexplained())
        guess.explained = len(chosen.table.outcomes.onsets) - unexplained
        gaps = np.diff(chosen.table.outcomes.onsets[-4:])
        guess.uneven = float(np.ptp(gaps)) if len(gaps) else 0.0
        # Each onset that is left gave chance another try.
        odds = total * CAUSED * effect.prior / (1 + unexplained * self.given.base_rates) ** 2
        guess.support = math.log(odds + 1e-9)
        established = guess.support > ESTABLISHED and guess.explained > 2
        if chosen.inverted and chosen.odds > total / 2:
            effect.invert(self.effects.now)
            self.update(guess)
            return
        rivals = [a for a in accounts if a.odds > POSSIBLE * total and a.is_like(chosen)]
        if established:  # try with as little as could be enough
            chosen = min(rivals, key=lambda account: depth(account.needs, self.skills))
        others = [a for a in rivals if a.needs not in (NONE, chosen.needs)]
        guess.toggles, guess.needs, guess.without = chosen.toggles, chosen.needs, NONE
        if others and established:
            guess.without = max(others, key=lambda account: account.odds).needs
        tried = guess.dwell
        best, central = self._aim(guess, chosen.table)
        guess.promise = best * odds / (1 + odds)
        placed = central > SURE or (guess.hits >= ENOUGH and best > 0.7)
        alike = sum(a.odds for a in accounts if a[2:] == chosen[2:])
        plain = alike > SURE * total or guess.hits >= 2 * ENOUGH  # some doubts no trial can end
        guess.settled = established and placed and plain and guess.dwell >= tried

    def _accounts(self, effect: Effect, guess: Link) -> Iterator[Account]:
        path = self.effects.in_order(self.effects.path)
        things = self.effects.path[self.effects.drawn]
        lamp = None if effect.everywhere or effect.moves else np.array(effect.place.direction())
        own = [skill for skill in self.skills if skill.effect == effect.number]
        kinds = [(1.0, bool(own) and own[0].toggles, False)]
        if effect.lingers and not own:
            kinds = [
                (TOGGLES, True, False),
                (INVERTED[effect.change < 0], False, True),
            ]
            kinds += [(TIMED, False, False)] * (not effect.on)  # until then, no trial could tell
        elif effect.change < 0 and not (own or effect.passes):
            kinds += [(ENDED, False, True)]
        for prior, toggles, inverted in kinds:
            lasts = 0.0 if inverted else effect.lasts or LONGEST * effect.lingers
            history = effect.inverted(self.effects.now) if inverted else effect.history
            outcomes = Outcomes(self.effects.in_order(history), lasts, toggles)
            for skill in own:
                outcomes.dismiss(self._explained(skill, path, outcomes))
            if not len(onsets := outcomes.onsets):
                continue
            if own or (effect.passes and not effect.moves):  # it has had a skill
                outcomes.forget_failures(until=onsets[0] - UNWATCHED)  # this cause may be new
            unexplained = onsets[: -1 - guess.explained] if self.given.base_rates else onsets[:0]
            rate = outcomes.base_rate(unexplained)
            spreads = [(LOOSE, 1.0)] if effect.moves else [(EXACT, 1.0)]
            if len(onsets) > 2 and effect.real and not effect.moves:
                spreads.append((LOOSE, VARIES))
            conditions = self._conditions(effect, outcomes)
            for (needs, enabled), (spread, share) in product(conditions, spreads):
                table = Table(path, things, outcomes, enabled, rate, self.longest, spread, lamp)
                odds = table.odds.sum() * prior * share * (1 if needs == NONE else NEEDS)
                yield Account(float(odds), table, toggles, inverted, needs)

    def _explained(self, skill: Link, path: Floats, outcomes: Outcomes) -> np.ndarray:
        near = (path.dot(skill.cause.direction()) > math.cos(ONE_BUTTON)) & self._lit(skill.needs)
        looks, onsets = np.append(0, np.cumsum(near)), outcomes.onsets
        since = onsets - outcomes.span[onsets].astype(int) - math.ceil(skill.latest) - 1
        return onsets[looks[onsets + 1] > looks[since.clip(0)]]

    def _conditions(self, effect: Effect, outcomes: Outcomes) -> list[tuple[int, np.ndarray]]:
        """Nothing, and each effect within its power that was on before the latest onset."""
        onset = outcomes.onsets[-1]
        before = slice(max(onset - min(int(outcomes.span[onset]), UNWATCHED), 0), onset + 1)
        numbers = dict.fromkeys(
            s.effect for s in self.skills if s.needs != effect.number and not s.echo
        )
        others = [self.effects[number] for number in numbers if number != effect.number]
        lasting = sorted((e for e in others if e.enables), key=lambda e: -e.turned_at)
        lit = [(other.number, self._lit(other.number)) for other in lasting[: 2 * MAX_NEEDS]]
        return [(NONE, _ALWAYS), *[pair for pair in lit if pair[1][before].any()][:MAX_NEEDS]]

    def _lit(self, number: int) -> np.ndarray:
        """When an effect was seen to be on, or should still have been."""
        if not (effect := next((e for e in self.effects.known if e.number == number), None)):
            return _ALWAYS
        history, ticks = self.effects.in_order(effect.history), np.arange(HISTORY)
        sighted = np.maximum.accumulate((history != UNSEEN) * ticks)
        last_on = history[sighted] == ON
        if effect.lingers:
            return last_on
        outcomes = Outcomes(history, effect.lasts, False)
        onsets = np.append(-HISTORY, outcomes.onsets)
        age = ticks - onsets[np.searchsorted(onsets, ticks, "right") - 1]
        # A press while it is on makes it last longer, and shows as no onset.
        still_on = (history[outcomes.after] == ON) | (ticks - sighted <= GLANCED)
        return last_on & ((age < (effect.lasts or LONGEST)) | still_on)

    def _aim(self, guess: Link, table: Table) -> tuple[float, float]:
        """Choose the look. Returns the chances that it presses the button, and well inside it."""
        odds = table.odds.sum(axis=2)
        likeliest = np.argsort(-odds.sum(axis=1), kind="stable")[:LIKELIEST]
        cells, belief = table.cells[likeliest], odds[likeliest] / odds.sum()
        middle = belief.sum(axis=1).dot(cells)
        x, y, z = np.vstack([middle / np.linalg.norm(middle), cells]).T
        # Rounded, since under NumPy 1 the last bit of these can differ between two runs.
        aims = np.column_stack([np.arctan2(y, x), -np.arcsin(z)]).round(9)
        aims = aims.clip(-self.limits, self.limits)
        cosines = directions(*aims.T) @ cells.T
        presses, central = (
            np.einsum("rac,cr->a", cosines > np.cos(RADII - inset)[:, None, None], belief)
            for inset in (0.0, math.radians(self.given.margin))
        )
        # The mutual information of the outcome and the button's place.
        worth = _entropy(RELIABLE * presses) - presses * _entropy(RELIABLE) + HIT * presses
        sure = central.max() > SURE or guess.without != NONE
        aim = int((central + 0.01 * (np.arange(len(aims)) == 0) if sure else worth).argmax())
        # A look may press a rival on its way, unforeseen. Only a look at that will tell.
        best = float(presses[aim])
        rivals = presses * (directions(*aims.T).dot(directions(*aims[aim])) < math.cos(ONE_BUTTON))
        if guess.explained > 2 and not sure and rivals.max() > RIVAL and guess.trials % 2:
            aim = int(rivals.argmax())
        pressed = cosines[aim] > math.cos(RADII[-2])
        near = likeliest[pressed if pressed.any() else slice(None)]
        guess.pan, guess.tilt = aims[aim].tolist()
        guess.radius = float(belief.sum(axis=0).dot(RADII) / belief.sum())
        # A late effect may need a long look, or may only be late: try one that is too short.
        dwells = table.odds[near].sum(axis=(0, 1))
        guess.dwell = float(DWELLS[_quantile(dwells, 1 - SURE if guess.explained > 1 else 0.5)])
        lags = np.convolve(table.by_lag[near].sum(axis=0), table.spread)
        guess.earliest, guess.lag, guess.latest = (float(_quantile(lags, q)) for q in LAGS)
        return best, float(central[aim])


def _entropy(chance: Floats | float) -> Floats:
    return entr(chance) + entr(1 - chance)


def _quantile(weights: Floats, share: float) -> int:
    return int(np.searchsorted(np.cumsum(weights), share * weights.sum()))
