"""Effects that are a movement in one place, such as a wave, and never look the same twice.

Such an effect is on from the second frame running in which its place changes, until that has been
still for a moment. Only frames from a head at rest tell.
"""

import math

from curiobot.core.geometry import Pose
from curiobot.gaze.geometry import pixel_of
from curiobot.gaze.robust.effects.effect import OFF, UNSEEN, Effect
from curiobot.gaze.robust.effects.known import MARGIN, Effects
from curiobot.gaze.robust.vision.patches import Changes, Patch

REACH = math.radians(13)  # the least radius of its place
WIDEST = math.radians(22)  # beyond which a stir is no part of it
PRIOR = 0.7  # with nothing astir elsewhere
SLIGHT = 1.0  # summed change of a frame's pixels, below which nothing moves
FIDGET = 0.15  # share of its usual vigour, below which it is still; half of both once it is on
QUIET = 19  # ticks of stillness that end it, since a hand may be held up
DOUBT = 5  # frames for which a place that has changed unseen is watched, before it counts as still
LASTS = 35.0  # ticks that it is taken to last, until it has been seen to
ENDLESS = 75.0  # ticks from which it is too long for an answer
WITNESSES = 2  # beginnings that must be seen from a head at rest, for it to be no jolt of the head


def notice(
    effects: Effects, patch: Patch, place: Pose, changes: Changes, least: float
) -> Effect | None:
    """A new movement, if the patch is unlike a lamp and its place changed in the last frame.

    Its prior must be above `least`.
    """
    if any(e.moves and e.place.angle_to(place) < 1.5 * e.extent for e in effects.known):
        return None
    extent, now = max(REACH, 1.5 * patch.radius / effects.lens.fx), effects.now
    amount = changes.within(round(patch.row), round(patch.column), extent * effects.lens.fx)[0]
    stirred = effects.stirs.times_near(place, extent)
    if amount < 2 * SLIGHT or not (stirred > now - 1.5).any() or patch.likeness > 0.3:
        return None
    new = Effect(effects.count, *place, extent, abs(patch.change), partial=False, passes=True)
    new.lasts, new.vigour, new.stirring, new.stirred_at = LASTS, amount, True, now
    new.prior = _prior(effects, new)
    if new.prior <= least:
        return None
    ticks = effects.ticks()  # it is known to have been still only until anything first stirred
    return effects.add(new, (ticks < effects.stirs.since) | (ticks >= int(stirred.min())))


def _prior(effects: Effects, effect: Effect) -> float:
    """Someone who walks about also stirs other places, and a screen hardly stops."""
    elsewhere = effects.stirs.beyond(effect.place, min(1.2 * effect.extent, WIDEST), effects.now)
    running = effects.now - effect.turned_at if effect.on and effect.turns else 0
    return PRIOR / (1 + elsewhere / 3) / (1 + (max(running, effect.lasts) / ENDLESS) ** 4)


def doubt_walkers(effects: Effects) -> None:
    """Something has stirred, which may be a movement that has left its place."""
    for effect in effects.known:
        if effect.moves:
            effect.prior = min(effect.prior, _prior(effects, effect))


def _doubt_pieces(effects: Effects, moving: Effect) -> None:
    """A pattern that appeared amid a movement is most likely a part of it, unless it is a lamp."""
    for effect in effects.known:
        young = effects.now - effect.born_at < LASTS and not (effect.moves or effect.trusted)
        if young and effect.likeness < 0.8 and effect.place.angle_to(moving.place) < moving.extent:
            effect.prior *= 0.5


def follow(effects: Effects, effect: Effect, changes: Changes, gaze: Pose) -> None:
    if not (spot := pixel_of(effects.lens, gaze, effect.place, MARGIN)):
        effect.state, effect.stirring = UNSEEN, False
        return
    _read(effects, effect, changes, spot, gaze)
    if effect.stirring:
        effect.prior = _prior(effects, effect)
    if effect.stirring and effects.rested and effects.now - effect.born_at < LASTS:
        _doubt_pieces(effects, effect)


def _read(
    effects: Effects, effect: Effect, changes: Changes, spot: tuple[int, int], gaze: Pose
) -> None:
    lens, now, rested = effects.lens, effects.now, effects.rested
    amount, row, column = changes.within(*spot, effect.extent * lens.fx)
    moving = amount > max(SLIGHT, FIDGET * effect.vigour) / (1 + effect.on)
    stirred, effect.stirring = effect.stirring, moving
    if not rested:  # what differs from a memory may have moved long ago
        effect.stirred_at = (
            max(effect.stirred_at, now - QUIET + DOUBT) if effect.on else now - QUIET
        )
        effect.state = UNSEEN
        if not (moving or effect.on) and changes.before[spot][0] >= 0:
            effect.note(False, now)
    elif moving and (stirred or effect.on):
        effect.witnessed += effect.state == OFF and rested > 2
        effect.real, effect.stirred_at = effect.witnessed >= WITNESSES, now
        effect.vigour += 0.1 * (amount - effect.vigour)
        middle, pull = lens.pose_at(gaze, column, row), 0.05 * min(amount / effect.vigour, 2)
        effect.pan += pull * math.remainder(middle.pan - effect.pan, math.tau)
        effect.tilt += pull * (middle.tilt - effect.tilt)
        effect.note(True, now)
    elif effect.on or effect.state == OFF or (rested > DOUBT and not moving):
        effect.note(effect.on and now - effect.stirred_at < QUIET, now)
