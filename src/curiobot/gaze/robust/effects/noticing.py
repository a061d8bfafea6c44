"""Telling a new effect from people."""

import math

import numpy as np

from curiobot.core.geometry import Pose
from curiobot.gaze.robust.effects import movement
from curiobot.gaze.robust.effects.effect import Effect
from curiobot.gaze.robust.effects.known import FEW, Effects
from curiobot.gaze.robust.skills import SAME_PLACE
from curiobot.gaze.robust.vision import patterns
from curiobot.gaze.robust.vision.patches import BROAD, Changes, Patch

STRIKING = 0.3  # a change that is too large for a flaw of the camera
UNLIKELY = 0.04  # the prior below which a change is let go; up to three times that in a crowd
ANY_SHAPE = 0.7  # the prior of a strong change that is unlike a lamp, with nothing else astir
PASSING = 10  # ticks before and after a stir, in which what stirred may have hidden a lamp


def notice(effects: Effects, changes: Changes, gaze: Pose) -> Effect | None:
    """Take the likeliest of the changes that are left for a new effect, if it may be one."""
    strays = [(p, effects.lens.pose_at(gaze, p.column, p.row)) for p in changes.patches()]
    if not strays:
        return None
    watched = effects.given.movements and effects.rested
    if watched and (moving := movement.notice(effects, *strays[0], changes, UNLIKELY)):
        return moving
    priors = [_judge(effects, *stray) for stray in strays]
    _doubt_earlier(effects)
    if max(priors) <= UNLIKELY * (1 + min(effects.crowd / 8, 2)):
        return None
    patch, place = strays[int(np.argmax(priors))]
    if any(_is_known(effects, effect, patch, place) for effect in effects.known):
        return None
    new = Effect(effects.count, *place, 0.0, patch.change, max(priors))
    take_pattern(effects, new, patch, gaze)
    if effects.rested:
        new.witness(gaze, 0.0, changes.seen)
    new.witness(gaze, 1.0, changes.seen)
    ticks, stirred = effects.ticks(), effects.stirs.times_near(place, new.extent)[1:]
    hidden = (abs(ticks[:, None] - stirred) < PASSING).any(axis=1)
    return effects.add(new, hidden | (ticks < effects.stirs.since))


def _is_known(effects: Effects, effect: Effect, patch: Patch, place: Pose) -> bool:
    """Whether this is a trusted effect, though its pattern did not account for it."""
    if effect.moves or not effect.trusted or effect.likeness < patch.likeness - 0.3:
        return False
    on_it = place.angle_to(effect.place) < 0.6 * effect.extent
    return on_it and extent_of(effects, patch) < 1.6 * effect.extent < math.pi


def _judge(effects: Effects, patch: Patch, place: Pose) -> float:
    """The prior of a stray change, which is low if it may be part of something that moves."""
    radius = patch.radius / effects.lens.fx
    clutter = effects.stirs.clutter(place, radius + SAME_PLACE, effects.now)
    effects.stirs.add(place, radius, effects.now)
    if not effects.given.stillness:
        return 1.0
    strong = ANY_SHAPE * min(abs(patch.change) / STRIKING, 1) ** 2  # such as a picture
    return max(_as_a_lamp(effects, patch), strong) / _doubt(effects, patch, clutter)


def prior_as_a_lamp(effects: Effects, patch: Patch) -> float:
    """Whatever else has stirred near it."""
    return _as_a_lamp(effects, patch) / _doubt(effects, patch, effects.crowd / 4)


def _as_a_lamp(effects: Effects, patch: Patch) -> float:
    strength = abs(patch.change) * min(max(patch.radius / BROAD, 1), 1.5)
    return patch.likeness * min(strength / (2 * effects.given.faintest + 1e-9), 1) ** 3


def _doubt(effects: Effects, patch: Patch, clutter: float) -> float:
    small = max(1 - patch.radius / BROAD, 0)
    return 1 + _unlike(patch.likeness) * clutter + small**2 * effects.crowd / 4


def _unlike(likeness: float) -> float:
    """How much commoner such a sight is of people than of lamps, if the least like is 1."""
    return (1 - likeness) ** 2 * min(2 * (1 - likeness), 1)


def _doubt_earlier(effects: Effects) -> None:
    """People may have been about before that was known."""
    movement.doubt_walkers(effects)
    crowd = effects.crowd if effects.given.stillness else 0
    for effect in effects.known if crowd > FEW else ():
        if effect.turns <= 2 and not (effect.moves or effect.everywhere or effect.inherited):
            effect.prior = min(effect.prior, 1 / (1 + _unlike(effect.likeness) * crowd / 4))


def extent_of(effects: Effects, patch: Patch) -> float:
    return (patch.radius + 0.5) / effects.lens.fx


def take_pattern(effects: Effects, effect: Effect, patch: Patch, gaze: Pose) -> None:
    effect.pattern = patterns.pattern_of(patch, effects.lens, gaze)
    if effect.extent:
        effect.pan, effect.tilt = effects.lens.pose_at(gaze, patch.column, patch.row)
        effect.change = patch.change
    effect.extent, effect.origin, effect.sights[:] = extent_of(effects, patch), np.array(gaze), 9.0
    effect.likeness = patch.likeness
    effect.partial = bool(patch.cut or np.mean(effect.pattern[:, -1] == 0) > 0.3)
