"""Which look causes an effect: a Bayesian table of every answer, against all that was seen.

A hypothesis is a button's middle and radius, the dwell that presses it, the lag of the effect and
whether that varies, whether it toggles, and which other effect must be on. It says when the gaze
pressed the button. Each press multiplies its likelihood ratio, against the effect coming at its
base rate λ, by

    RELIABLE / (λ · ticks in which the effect came)    if it was then found to have come
    1 - RELIABLE                                        if it was found not to have
    1                                                   if nobody looked.
"""

import math

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.compiling import in_place_nogil
from curiobot.gaze.geometry import directions
from curiobot.gaze.robust.effects.effect import HISTORY, OFF, ON, UNSEEN
from curiobot.gaze.robust.skills import RELIABLE

ROUND = 300  # cells all round the head, each of which may be a button's middle
CELL = math.tau / ROUND
RADII, RADIUS_PRIOR = np.radians([1.8, 2.6, 3.5, 4.8]), np.array([0.15, 0.3, 0.4, 0.15])
DWELLS, DWELL_PRIOR = np.array([0, 3, 6, 10, 15]), np.array([0.7, 0.1, 0.08, 0.07, 0.05])  # ticks
CELL_PRIOR = (CELL / math.radians(70)) ** 2  # a cause lies somewhere in some 70 by 70 degrees
THING = 5.0  # times more, at a thing that stands out
NEARBY = math.radians(15)  # the usual distance from a lamp to its button, if they are near
JITTER = 0.15  # the chance that an effect is a tick early, and that it is a tick late
PRIOR_ONSETS, PRIOR_TICKS = 0.3, 30.0  # of the base rate
RECENT = 300  # ticks over which the base rate is also measured, since events come in bursts
# How a lag may vary from press to press: not at all, or by a second as a person's does.
EXACT, LOOSE = np.ones(1), np.convolve(np.ones(11), np.ones(4)) / 44
UNWATCHED = 60  # ticks back from an onset, within which its cause is looked for
_EDGES = np.cos(RADII)
_DISC = np.array(
    [ROUND * y + x for y in range(-4, 5) for x in range(-4, 5) if math.hypot(y, x) < 4.3]
)
_TICKS = np.arange(HISTORY)


class Outcomes:
    """What an effect's history says of a press at each tick."""

    def __init__(self, history: np.ndarray, lasts: float, toggles: bool) -> None:
        seen = history != UNSEEN
        # The first sight of it at or after each tick, and the last before.
        self.after = after = np.minimum.accumulate(np.where(seen, _TICKS, HISTORY - 1)[::-1])[::-1]
        before = np.append(0, np.maximum.accumulate(seen * _TICKS)[:-1])
        was, found, self.span = history[before], history[after], after - before
        if toggles:
            self.came, self.failed = was * found < 0, was * found > 0
            self.visible, self.ready = np.ones(HISTORY), self.came | self.failed
        else:
            self.came, self.failed = (found == ON) & (was == OFF), found == OFF
            beyond = np.maximum(after - _TICKS - lasts, 0)
            self.visible = np.exp(-beyond / (3 + lasts / 4 if lasts else 30))
            self.span = np.minimum(self.span, (lasts or 30) + 5)
            self.ready = (self.came | self.failed) & (self.visible > 0.5)
        self.came &= self.visible > 0.05
        self.onsets = np.flatnonzero(self.came & seen)

    def dismiss(self, onsets: np.ndarray) -> None:
        """These have a known cause."""
        self.came &= ~np.isin(self.after, onsets)
        self.onsets = np.setdiff1d(self.onsets, onsets)

    def forget_failures(self, until: int) -> None:
        self.failed[: max(until, 0)] = False

    def base_rate(self, unexplained: np.ndarray) -> float:
        """Onsets a tick, of the time in which one could have been seen."""
        return max(
            (PRIOR_ONSETS * (start == 0) + np.sum(unexplained >= start))
            / (PRIOR_TICKS + np.count_nonzero(self.ready[start:]))
            for start in (0, HISTORY - RECENT)
        )

    def ratios(self, rate: float) -> Floats:
        """The likelihood ratio of a press whose effect is due at each tick."""
        chance = -np.expm1(-rate * self.span)
        shows = RELIABLE * self.visible
        ratios = 1 - shows * (self.failed | self.came) + self.came * shows / (chance + 1e-9)
        # A late or early effect is still a hit, though a less likely one.
        beside = np.maximum(np.roll(ratios * self.came, 1), np.roll(ratios * self.came, -1))
        return np.where(self.came, ratios, np.maximum(ratios, JITTER * beside))


class Table:
    """Prior times likelihood ratio of each hypothesis that accounts for an onset.

    `things` are the directions of what has drawn the gaze, each more likely a button than the space
    between them. `enabled` is when the button would have worked, `longest` the longest delay, and
    `spread` the chance of each further tick of lag. `lamp` is the effect's direction.
    """

    def __init__(
        self,
        path: Floats,
        things: Floats,
        outcomes: Outcomes,
        enabled: np.ndarray,
        rate: float,
        longest: int,
        spread: Floats = EXACT,
        lamp: Floats | None = None,
    ) -> None:
        self.path, self.outcomes, self.enabled, self.spread = path, outcomes, enabled, spread
        self.cells = _suspects(path, outcomes, longest + len(spread) // 3)
        self.lags = _lag_prior(longest, len(spread) > 1)
        moves = np.flatnonzero(np.append(True, np.abs(np.diff(path, axis=0)).dot([1, 1, 1]) > 3e-3))
        stops = np.ascontiguousarray(path[moves].T), np.append(moves, HISTORY)
        ratios = np.correlate(np.append(outcomes.ratios(rate), np.ones(len(spread) - 1)), spread)
        # The onset that an effect due at each tick would be, if any is near.
        came = np.minimum.accumulate(np.where(outcomes.came, _TICKS, HISTORY - 1)[::-1])[::-1]
        self.next_came = came[(_TICKS - 1).clip(0)]
        sights = outcomes.after[self.next_came]
        # By cell, radius and dwell; and by cell and lag.
        self.odds, self.by_lag = _tabulate(self.cells, *stops, enabled, ratios, sights, self.lags)
        nearest = (self.cells @ things.T).max(axis=1, initial=0)
        prior = 1 + THING * np.exp((nearest - 1) / RADII[0] ** 2)
        if lamp is not None:
            prior *= 0.6 + 1.6 * np.exp((self.cells @ lamp - 1) / NEARBY**2)
        self.odds, self.by_lag = self.odds * prior[:, None, None], self.by_lag * prior[:, None]

    def unexplained(self) -> np.ndarray:
        """The onsets that the likeliest hypothesis leaves."""
        cell, radius, dwell = np.unravel_index(self.odds.argmax(), self.odds.shape)
        inside = self.path.dot(self.cells[cell]) > math.cos(RADII[radius])
        entries, exits = (
            np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2).T
        )
        entries = entries[exits - entries > DWELLS[dwell]]
        due = entries[self.enabled[entries + DWELLS[dwell]]] + self.by_lag[cell].argmax()
        outcomes, due = self.outcomes, due[due < HISTORY]
        came = self.next_came[due]
        hits = came[outcomes.came[came] & (came <= due + len(self.spread))]
        return np.setdiff1d(outcomes.onsets, outcomes.after[hits])


def _suspects(path: Floats, outcomes: Outcomes, longest: int) -> Floats:
    """The directions near which the gaze was before the latest onsets."""
    near = np.zeros(HISTORY, bool)
    for onset in outcomes.onsets[-2:]:
        near[max(onset - min(int(outcomes.span[onset]), UNWATCHED) - longest, 0) : onset + 1] = True
    x, y, z = path[near & path.any(axis=1)].T
    rows, columns = (np.rint(a / CELL).astype(int) for a in (-np.arcsin(z), np.arctan2(y, x)))
    cells = np.unique(np.unique(ROUND * rows + columns)[:, None] + _DISC)
    rows, columns = np.divmod(cells + ROUND // 2, ROUND)
    return directions((columns - ROUND // 2) * CELL, rows * CELL)


def _lag_prior(longest: int, loose: bool) -> Floats:
    """By dwell and lag, or least lag if that is `loose`. Most effects are prompt."""
    delays = np.arange(longest + DWELLS[-1] + 2) - DWELLS[:, None]
    if loose:
        prior = 1.0 * ((delays >= 0) & (delays <= max(longest - 6, 1)))
    else:
        late = np.where(delays > 2, abs(delays + 1e-9) ** -1.5, 0.7)
        prior = late * ((delays >= -4) & (delays <= longest + 1))
    return DWELL_PRIOR[:, None] * prior / prior.sum(axis=1, keepdims=True)


def _tabulate(
    cells: Floats,
    stops: Floats,
    times: np.ndarray,
    enabled: np.ndarray,
    ratios: Floats,
    sights: np.ndarray,
    lags: Floats,
) -> tuple[Floats, Floats]:
    """The gaze was along column i of `stops` from `times[i]` until `times[i + 1]`."""
    odds = np.zeros((len(cells), len(RADII), len(DWELLS)))
    by_lag, count = np.zeros((len(cells), lags.shape[1])), stops.shape[1]
    room = np.empty(count), np.empty((3, count), np.int64)
    _add_odds(cells, stops, times, enabled, ratios, sights, lags, *room, odds, by_lag)
    return odds, by_lag


@in_place_nogil
def _add_odds(
    cells: Floats,
    stops: Floats,
    times: np.ndarray,
    enabled: np.ndarray,
    ratios: Floats,
    sights: np.ndarray,
    lags: Floats,
    cosines: Floats,
    room: np.ndarray,
    odds: Floats,
    by_lag: Floats,
) -> None:
    count, near, entries, exits = len(cosines), room[0], room[1], room[2]
    for cell in range(len(cells)):
        x, y, z = cells[cell, 0], cells[cell, 1], cells[cell, 2]
        for i in range(count):
            cosines[i] = x * stops[0, i] + y * stops[1, i] + z * stops[2, i]
        nearby = 0
        for i in range(count):
            if cosines[i] > _EDGES[-1]:
                near[nearby], nearby = i, nearby + 1
        for r in range(len(RADII)):
            visits = stay = 0
            for k in range(nearby):
                i = near[k]
                if cosines[i] > _EDGES[r]:
                    if visits == 0 or exits[visits - 1] != times[i]:
                        entries[visits], visits = times[i], visits + 1
                    exits[visits - 1] = times[i + 1]
                    stay = max(stay, times[i + 1] - entries[visits - 1])
            for w in range(len(DWELLS)):
                dwell = DWELLS[w]
                for lag in range(lags.shape[1] if stay > dwell else 0):
                    ratio, explained = 1.0, -1
                    for v in range(visits if lags[w, lag] else 0):
                        due, stayed = entries[v] + lag, exits[v] - entries[v] > dwell
                        if stayed and due < HISTORY and enabled[entries[v] + dwell]:
                            if ratios[due] <= 1:
                                ratio *= ratios[due]
                            elif sights[due] != explained:  # one onset is one hit
                                ratio, explained = min(ratio * ratios[due], 1e200), sights[due]
                    if explained >= 0:
                        ratio *= CELL_PRIOR * RADIUS_PRIOR[r] * lags[w, lag]
                        odds[cell, r, w] += ratio
                        by_lag[cell, lag] += ratio
