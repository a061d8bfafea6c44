"""The guesses and the skills: how one becomes the other, and when either is given up."""

import math

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.robust.coverage import Coverage
from curiobot.gaze.robust.effects.effect import HISTORY, UNSEEN, Effect
from curiobot.gaze.robust.effects.known import Effects
from curiobot.gaze.robust.effects.movement import DOUBT
from curiobot.gaze.robust.effects.noticing import UNLIKELY
from curiobot.gaze.robust.inquiry import ONE_BUTTON, Inquiry
from curiobot.gaze.robust.skills import MAX_SKILLS, NONE, SAME_PLACE, SKILL_TABLE, Link, Records
from curiobot.gaze.robust.trial import Result
from curiobot.gaze.robust.wager import Wager
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import TrialReport

MAX_EFFECTS = 12  # that no skill brings about
HEADROOM = 5.5  # nats of evidence that a skill may gather beyond its confirmation
DISPROVED = -4.0  # nats at which it is dropped
BORED = 0.3  # the interest below which a skill is only checked now and then
RECHECK, RETRY = 400, 40  # ticks
MISSED_FOR = 5000  # ticks for which it keeps an eye on an effect that may come out of sight
BRIEF = 12  # ticks for which a movement may be left unwatched
LIKELY = 0.5  # the support from which a movement is worth the long trials that it takes
CONVINCING = 8.0  # the support that chance hardly ever reaches
HOPELESS = 8  # trials in a row with no hit, beyond its allowance
PLAIN = 6  # hits after which a strong light is real, though it only shows while it is looked for


class Repertoire(Stateful):
    """Each effect has one guess, at a cause that is not yet known, and any number of skills."""

    remembers = ("links", "count", "wager")

    def __init__(
        self, settings: GazeSettings, effects: Effects, coverage: Coverage, wager: Wager
    ) -> None:
        self.settings, self.given = settings, settings.skills
        self.effects, self.coverage, self.wager = effects, coverage, wager
        self.links, self.count = Records(Link), 0

    def __getitem__(self, number: int) -> Link:
        return next(link for link in self.links if link.number == number)

    @property
    def guesses(self) -> list[Link]:
        return [link for link in self.links if not link.confirmed]

    @property
    def skills(self) -> list[Link]:
        """Without those that need an effect whose skill was dropped, until that is relearned."""
        held = self._held()
        while True:
            effects = {NONE, *(skill.effect for skill in held)}
            if all(skill.needs in effects for skill in held):
                return held
            held = [skill for skill in held if skill.needs in effects]

    def _held(self) -> list[Link]:
        return [link for link in self.links if link.confirmed and not link.echo]

    def buttons(self) -> list[Pose]:
        """Those that it knows, or has nearly confirmed."""
        return [link.cause for link in self.skills + [g for g in self.guesses if g.promise > 0.6]]

    def lit(self) -> list[int]:
        """The effects within its power that are on, and might make another button work."""
        numbers, now = {skill.effect for skill in self.skills}, self.effects.now
        lit = (e for e in self.effects.known if e.on and e.enables and e.left(now) > 3)
        return [effect.number for effect in lit if effect.number in numbers]

    def for_effect(self, effect: int) -> Link | None:
        able = (skill for skill in self.skills if skill.effect == effect)
        return min(able, key=lambda skill: (skill.failures, skill.needs != NONE), default=None)

    def for_place(self, place: Pose) -> Link | None:
        angles = {skill.effect: self._place(skill).angle_to(place) for skill in self.skills}
        near = [effect for effect, angle in angles.items() if angle < SAME_PLACE]
        return self.for_effect(min(near, key=angles.__getitem__, default=NONE))

    def allowance(self, guess: Link) -> int:
        """How often it may fail before it loses appeal.

        A clear lamp has many suspects if it came out of sight, and people may spoil its trials.
        """
        effect = self.effects[guess.effect]
        far = effect.lost_at > 0 and guess.explained < 3
        clear = effect.likeness > 0.8 and effect.prior > 0.6
        if clear and (far or guess.support > CONVINCING):
            return 14
        return 6 if self.is_unexplained_flash(guess) else 2

    def is_unexplained_flash(self, guess: Link) -> bool:
        """Whether its effect has come and gone just once, and a look may yet explain that."""
        effect = self.effects[guess.effect]
        once = effect.turns == 2 and effect.lasts > 0 and not effect.moves
        return once and effect.prior > 0.6 and guess.support > -0.5

    def lost(self) -> Effect | None:
        """An effect whose cause may be out of its sight, and which could pass unseen by now."""
        now = self.effects.now
        for effect in self.effects.known:
            sought = now - effect.lost_at < MISSED_FOR * (1 if effect.real else 0.1)
            if effect.moves:
                due = self._may_answer(effect) and now - effect.seen_at > BRIEF
            else:
                due = sought and now - effect.seen_at > (effect.lasts or 35) - 10
            likely = effect.prior > 0.3 and not self.for_effect(effect.number)
            if due and likely and effect.state == UNSEEN:
                return effect
        return None

    def in_doubt(self, gaze: Pose) -> bool:
        """Whether a movement that may answer is in view, and has changed while it was not."""
        unread = (e for e in self.effects.known if e.moves and e.state == UNSEEN and not e.on)
        shown = any(self._may_answer(e) and self.effects.shows(e, gaze) for e in unread)
        return shown and self.effects.rested <= DOUBT

    def _may_answer(self, effect: Effect) -> bool:
        return any(g.effect == effect.number and g.support > LIKELY for g in self.guesses)

    def admit(self, effect: Effect, sparing: int) -> None:
        """Open an inquiry into a new effect. The least likely to have a cause makes room."""
        used, now = self._used(), self.effects.now
        spare = {g.effect: g for g in self.guesses if g.effect not in used and g.number != sparing}

        def worth(old: Effect) -> float:
            fresh = 1 / (1 + (now - old.turned_at) / HISTORY) ** 2
            hopes = (old.real and old.turns > 2) + (old.lost_at > 0) + spare[old.number].promise
            return old.prior**2 * (fresh + hopes)

        ranked = sorted(map(self.effects.__getitem__, spare), key=worth, reverse=True)
        for rank, old in enumerate(ranked):
            # An earlier sight of the same thing may have caught only a trace of it.
            within = old.place.angle_to(effect.place) < effect.extent < math.pi
            trace = within and old.prior * abs(old.change) < effect.prior * abs(effect.change) / 2
            if rank >= MAX_EFFECTS - 1 or old.prior < UNLIKELY or trace:
                self._forget(old)
        self._open(effect)

    def _used(self) -> set[int]:
        return {n for link in self.links if link.confirmed for n in (link.effect, link.needs)}

    def _forget(self, effect: Effect) -> None:
        self.effects.known.remove(effect)
        self.links[:] = [link for link in self.links if link.effect != effect.number]

    def reconsider(self) -> None:
        """Weigh the evidence on one effect that has changed. A restless one waits its turn."""
        for effect in [e for e in self.effects.known if not e.prior]:
            if effect.number not in self._used():
                self._forget(effect)
        now, news = self.effects.now, {e.number: e for e in self.effects.known if e.news}
        waiting = [
            guess
            for guess in self.guesses
            if guess.effect in news and guess.weigh_at <= now > news[guess.effect].born_at
        ]
        if guess := max(waiting, key=lambda guess: news[guess.effect].prior, default=None):
            self._weigh(guess)

    def forfeit(self, number: int) -> None:
        """A guess that has missed, and is not tried again at once, loses its bet."""
        for guess in self.guesses:
            if guess.number == number:
                self.wager.lose(guess, self.effects[guess.effect])
        self.wager.guess = 0

    def record(self, link: Link, result: Result, learning: bool, tick: float) -> TrialReport:
        """Take the result of a trial, and say how its link then stands."""
        now, hit = self.effects.now, result is Result.HIT
        if learning and link.confirmed:
            self._practise(link, result)
        link.failures, link.used_at = 0 if hit else link.failures + 1, now if hit else link.used_at
        if learning and result in (Result.HIT, Result.MISS):
            link.hits, link.trials = link.hits + hit, link.trials + 1
        if learning and not link.confirmed:
            link = self._test(link, result)
        link.due = self._next_due(link, result is Result.VOID)
        standing = int(link.confirmed) if link in self.links and not link.echo else -1
        return TrialReport(link.number, int(result), standing, *self._row(link, tick)[:10])

    def _next_due(self, link: Link, void: bool) -> float:
        now = self.effects.now
        if not link.confirmed:
            return now + RETRY * min(link.failures, 3) * (void and not link.toggles)
        if link.failures:  # before all others, unless something is in the way
            return now + RETRY if void else 0.0
        if link.interest > BORED:
            return now
        if self.effects[link.effect].enables:  # there may be more to try while it is on
            return now + min(self.coverage.looks(link.effect), RECHECK)
        return now + RECHECK

    def table(self, tick: float) -> Map:
        table, skills = np.zeros(SKILL_TABLE, np.float32), self.skills
        for index, skill in enumerate(skills):
            first = self.for_effect(skill.needs) if skill.needs != NONE else None
            table[index] = *self._row(skill, tick), skills.index(first) + 1 if first else 0
        return table

    def _place(self, link: Link) -> Pose:
        effect = self.effects[link.effect]
        return link.cause if effect.everywhere else effect.place

    def _row(self, link: Link, tick: float) -> list:
        effect, delay = self.effects[link.effect], max(link.lag - 1, 0) * tick
        change = 0.0 if effect.moves else effect.change
        record = link.hits, link.trials, link.evidence, link.interest
        lasts = 0.0 if link.toggles else effect.lasts * tick
        kind = link.toggles, link.dwell * tick, lasts, effect.extent
        return [*link.cause, *self._place(link), change, delay, *record, *kind]

    def _open(self, effect: Effect) -> None:
        self.count += 1
        self.links.append(Link(effect.number, number=self.count))

    def _weigh(self, guess: Link) -> None:
        known = [link for link in self.links if link.confirmed]
        Inquiry(self.settings, self.effects, known).update(guess)
        guess.weigh_at = self.effects.now + min(max(-guess.support - 3, 0) ** 2, RECHECK / 4)

    def _test(self, guess: Link, result: Result) -> Link:
        effect, hit = self.effects[guess.effect], result is Result.HIT
        if (
            result is Result.VOID and effect.state == UNSEEN and guess.hits < 2
        ):  # it may have been people
            effect.prior *= max(effect.prior, 0.6)
        effect.real |= effect.plainly_a_lamp and guess.hits >= PLAIN
        enough = PLAIN if effect.witnessed or effect.prior > 0.3 else PLAIN / 2
        if guess.hits > enough and not effect.sound:  # it follows the gaze as a flaw does
            effect.prior = 0.0
        elif guess.failures > HOPELESS + self.allowance(guess):
            effect.history[:], guess.failures, guess.wealth = UNSEEN, 0, 1.0
        self._weigh(guess)
        guess.evidence = self.wager.evidence(guess, effect)
        proven = hit and effect.sound and effect.prior > 0
        proven &= guess.settled and guess.evidence >= self.given.evidence
        guess.echo = guess.explained > 2 and any(self._echoes(guess, s) for s in self.skills)
        return self._confirm(guess, effect) if proven or guess.echo else guess

    def _echoes(self, link: Link, skill: Link) -> bool:
        """Whether its effect is a part of the skill's, or a faint trace of it elsewhere."""
        effect, other = self.effects[link.effect], self.effects[skill.effect]
        gap = 0.0 if min(effect.likeness, other.likeness) > 0.6 else SAME_PLACE  # two whole lamps
        touches = effect.place.angle_to(other.place) < effect.extent + other.extent + gap
        faint = abs(effect.change) < abs(other.change) / 3
        one_button = link.cause.angle_to(skill.cause) < ONE_BUTTON
        return one_button and effect is not other and (touches or faint)

    def _confirm(self, link: Link, effect: Effect) -> Link:
        """Returns the skill that stands for the cause, since there is only one for each."""
        link.evidence = min(link.evidence, self.given.evidence + HEADROOM)
        link.without, link.promise, link.settled = NONE, 0.0, True
        effect.passes |= effect.lasts > 0 and not link.toggles
        effect.lingers &= not effect.passes
        for guess in self.guesses:  # it may be what they need
            guess.failures, self.effects[guess.effect].news = 0, True
        self._open(effect)
        if link.echo:  # the latest are enough
            for old in [other for other in self.links if other.echo][:-MAX_EFFECTS]:
                self.links.remove(old)
        for skill in self._held():
            same = skill.effect == link.effect and skill.cause.angle_to(link.cause) < ONE_BUTTON
            if same:  # it no longer needs what it did
                skill.pan, skill.tilt, skill.needs = link.pan, link.tilt, link.needs
                self.links.remove(link)
                return skill
        if len(skills := self._held()) == MAX_SKILLS and not link.echo:
            self.links.remove(min(skills, key=lambda skill: skill.used_at))
        link.confirmed = True
        self.links.sort(key=lambda other: (not other.confirmed, other is link))  # oldest first
        return link

    def _practise(self, skill: Link, result: Result) -> None:
        if result in (Result.HIT, Result.MISS):
            hits = sum(link.hits for link in self.links if link.effect == skill.effect)
            unasked = max(1 - 2 * (hits + 3) / (self.effects[skill.effect].turns + 1), 0)
            skill.weigh(result is Result.HIT, self.given.evidence + HEADROOM, unasked)
            if result is Result.HIT:
                skill.interest *= self.given.habituation
                self.effects[skill.effect].news = False
        else:  # an effect that can no longer be made out is in doubt too
            skill.evidence -= 1
        if skill.evidence < DISPROVED:
            self._drop(skill)

    def _drop(self, skill: Link) -> None:
        """The wiring has changed, so the past says nothing, unless a new cause shows already."""
        echoes = [e for e in self.links if e.echo and e.cause.angle_to(skill.cause) < ONE_BUTTON]
        for link in skill, *echoes:
            self.links.remove(link)
        effect = self.effects[skill.effect]
        if not any(g.effect == effect.number and g.promise > 0.3 for g in self.guesses):
            effect.history[:] = UNSEEN
        effect.lost_at = self.effects.now
        self.coverage.reopen()
