"""How each known effect stands in a new frame, and which of its changes that explains."""

import math

import cv2
import numpy as np

from curiobot.core.arrays import Floats, Map
from curiobot.core.geometry import Pose
from curiobot.gaze.geometry import pixel_of
from curiobot.gaze.robust.effects import movement, noticing
from curiobot.gaze.robust.effects.effect import HISTORY, SAME_GAZE, UNSEEN, Effect
from curiobot.gaze.robust.effects.known import FEW, Effects
from curiobot.gaze.robust.effects.reviewing import Review
from curiobot.gaze.robust.vision import patterns
from curiobot.gaze.robust.vision.alignment import DRIFT
from curiobot.gaze.robust.vision.patches import Changes
from curiobot.gaze.robust.vision.patterns import Fit
from curiobot.gaze.robust.vision.stirs import LARGE

FITS, STILL = 0.27, 0.1  # the largest misfit of a pattern in a later view, and in the same one
SETTLING = 15  # ticks after it has turned, in which an effect is measured in every frame
DOUBTFUL = 0.2  # the prior below which an effect is not worth a search, and explains little
UNPROMPTED = 25  # ticks with no saccade, after which a change is not the gaze's doing
FLEETING = 25  # ticks that the room's light is taken to last, if it fades too slowly to see
MOVED, AGAIN = 0.2, 3.0  # what the odds of a lamp gain if it moves at once, and if it comes again


def observe(
    effects: Effects, motion: Map, before: Map, seen: Map, gaze: Pose, landed: bool, learning: bool
) -> Effect | None:
    """Take a frame at rest. Returns the new effect that it shows, if any."""
    changed = cv2.countNonZero(motion)
    step = motion.item(0) if changed == motion.size else 0.0  # of the room's light
    changes = Changes(motion, before, seen, effects.given.faintest, bool(changed and not step))
    axes = gaze.optical_axes()
    effects.rested = 0 if landed else effects.rested + 1
    # A lamp is no movement, but a pattern that is in doubt may be a piece of one.
    for effect in sorted(effects.known, key=lambda e: 1 if e.moves else 0 if e.trusted else 2):
        if effect.everywhere:
            _follow_the_light(effects, effect, step, gaze)
        elif effect.moves:
            movement.follow(effects, effect, changes, gaze)
        else:
            _account_for(effects, effect, changes, gaze, axes)
    new = None
    if learning and step and not any(effect.everywhere for effect in effects.known):
        new = effects.add(Effect(effects.count, *gaze, math.pi, step, 0.5, partial=False))
    if learning:
        new = noticing.notice(effects, changes, gaze) or new
    effects.resting[int(effects.now) % HISTORY] = True
    return new


def _account_for(
    effects: Effects, effect: Effect, changes: Changes, gaze: Pose, axes: Floats
) -> None:
    """See how an effect stands, and take from `changes` what that explains."""
    radius = max(1.3 * effect.extent * effects.lens.fx, 3.0)
    if not (spot := pixel_of(effects.lens, gaze, effect.place, -math.ceil(radius))):
        effect.state = UNSEEN
        return
    largest = changes.largest(*spot, radius)
    review = Review(effects, effect, changes, gaze, spot, radius)
    if not effects.shows(effect, gaze):  # though its edge may
        effect.state = UNSEEN
        if largest and effect.prior > DOUBTFUL and all(patch.cut for patch, _ in review.lamps()):
            changes.explain(*spot, radius)
        return
    its_own = largest and review.improve()
    level = _follow(effects, effect, changes.seen, gaze, axes, bool(largest or not effects.rested))
    if its_own and effect.state == UNSEEN and review.renew():
        level = _follow(effects, effect, changes.seen, gaze, axes, anew=True)
    if its_own and effect.state != UNSEEN:
        size = abs(effect.change)  # a small one that fits leaves no room for anything new
        active = effect.on or effects.now - effect.turned_at < SETTLING
        told = active and effect.extent < LARGE and effect.prior > DOUBTFUL and largest < 2 * size
        if not (told and effect.extent):
            earlier = _measure(effects, effect, changes.before, gaze, axes).level
            told = size * abs(level - earlier) > 0.4 * largest
        if told:
            changes.explain(*spot, max(1.3 * effect.extent * effects.lens.fx, radius))


def _measure(effects: Effects, effect: Effect, picture: Map, gaze: Pose, axes: Floats) -> Fit:
    if not effect.extent:  # a skill from an earlier release has no pattern yet
        return Fit(0.0, 0.0)
    reach = min(round(1 + DRIFT * math.dist(gaze, effect.origin) * effects.lens.fx), effects.reach)
    reach *= effect.prior > DOUBTFUL
    return patterns.measure(effect.pattern, picture, axes, effects.focus, reach)


def _follow(
    effects: Effects, effect: Effect, seen: Map, gaze: Pose, axes: Floats, anew: bool
) -> float:
    """Returns its level. One that has been steady is measured only with cause to, `anew`."""
    now = effects.now
    if not (anew or now - effect.turned_at < SETTLING or (effect.on and effect.real)):
        if effect.state != UNSEEN:
            effect.note(effect.on, now)
        return float(effect.on)
    level, misfit = _measure(effects, effect, seen, gaze, axes)
    # Its first sight may have been of a fade. Later, what is brighter is more likely a person.
    provisional = effect.turns < 4 or effects.crowd <= FEW
    misfit /= max(level, 1) if provisional else 1
    if effects.given.stillness and effects.rested and now - effect.born_at <= 2 and misfit > STILL:
        effect.reweigh(MOVED if effect.likeness < 0.6 else 0.6)
    effect.partial |= provisional and level > 2  # only a trace of it was caught
    if misfit > FITS:
        effect.state = UNSEEN
        return level
    if effect.extent and (not effect.real or 2 * effect.witnessed < effect.turns):
        effect.witness(gaze, level, seen)
    if provisional and misfit < FITS / 2 and not -0.4 < level < 1.4:
        effect.rescale(min(level, 0), max(level, 1))
    again = effect.turns > 1 and not effect.on and abs(level - 1) < 0.3 and misfit < FITS / 2
    if effect.follows_the_gaze:
        effect.prior = min(effect.prior, 1.5 * noticing.UNLIKELY)
    elif again and effect.turns < 4 * (1 + effect.witnessed):  # people never look the same twice
        effect.prior = max(effect.prior, min(AGAIN * effect.prior, noticing.ANY_SHAPE))
    _note(effects, effect, level > (0.3 if effect.on else 0.5), gaze)
    return level


def _note(effects: Effects, effect: Effect, on: bool, gaze: Pose) -> None:
    if effect.lingers and effect.on and not on:  # it is no toggle if it passes with no look
        lately = effects.in_order(effects.path)[-UNPROMPTED:]
        effect.lingers = bool(lately.dot(gaze.direction()).min() < math.cos(SAME_GAZE))
    effect.note(on, effects.now)


def _follow_the_light(effects: Effects, light: Effect, step: float, gaze: Pose) -> None:
    """Under automatic exposure only its steps show, so the end of a slow fade is missed."""
    on, now = step * light.change > 0 if step else light.on, effects.now
    if step and on and light.on and now - light.turned_at > FLEETING + 1:
        missed = np.arange(int(light.turned_at) + FLEETING, int(now))[-HISTORY:] % HISTORY
        light.history[missed] = -abs(light.history[missed])
        light.passes, light.lingers, light.on = True, False, False
    elif light.passes and not step:
        on &= now - light.turned_at <= (light.lasts or FLEETING) + 3
    if step:  # an exposure can mimic it after a turn, but not at rest, nor both ways from one
        rested = effects.resting[(int(now) - np.array([1, 2])) % HISTORY].all()
        undone = on != light.on and math.dist(gaze, light.origin) < SAME_GAZE
        light.real, light.origin = bool(light.real or rested or undone), np.array(gaze)
    _note(effects, light, on, gaze)
