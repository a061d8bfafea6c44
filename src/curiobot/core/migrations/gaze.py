"""The gaze stack's saved state, as earlier formats had it."""

import re
from typing import Any

import numpy as np

from curiobot.core.state import State, nest

_MOVED = {
    "reward/unrest/": "reward/base_rates/",
    "colliculus/drive": "colliculus/priority",
    "saliency/album/": "actor_critic/",
}


def from_version_1(state: State, preset: str) -> State:
    for old, new in _MOVED.items():
        state = {key.replace(old, new): value for key, value in state.items()}
    return state


_KEPT = ("reward/other/", "reward/trial/rng")
_HISTORY = 2048  # ticks


def from_version_2(state: State, preset: str) -> State:
    """The skills stay. Open hypotheses, base rates and inhibition of return start afresh."""
    if "reward/hypotheses/rows" not in state:
        return state
    gone = "reward/", "colliculus/looks", "colliculus/counts"
    kept = {k: v for k, v in state.items() if k.startswith(_KEPT) or not k.startswith(gone)}
    if "saliency/change/memory" not in state:  # another saliency part now has a place of its own
        kept = {re.sub("^saliency/(part/)?", "saliency/other/part/", k): v for k, v in kept.items()}
        kept |= nest("saliency", _arrays(_NOTHING_SEEN))
    fixtures = kept.pop("saliency/change/fixtures")
    fresh = {
        **{"fixtures/belief": fixtures, "fixtures/mask": fixtures > 0.6},
        "keyframes/pictures": np.zeros((0, 60, 80, 3), np.uint8),
        "keyframes/gazes": np.zeros((0, 2)),
        **{"light/usual": 0.0, "light/last": 0.0, "light/frames": 0, "calm": True},
        **{"zoom/logarithm": 0.0, "zoom/turns": 0},
    }
    kept |= _arrays({"gate/dead_time": 12.0, "gate/started": True})
    kept |= _arrays({"gate/lag/last": 0.0, "gate/lag/tardy": 0.0})
    return kept | nest("saliency/change", _arrays(fresh)) | nest("reward", _causal_search(state))


_NOTHING_SEEN = {
    "saliency": np.zeros((37, 47), np.float32),
    "fovea": np.zeros((10, 10, 3), np.float32),
    "change/memory": np.zeros((60, 80, 3), np.float32),
    "change/fixtures": np.zeros((60, 80), np.float32),
    **{"change/gaze": np.zeros(2), "change/valid": False, "change/turned": False},
}


def _arrays(values: dict[str, Any]) -> State:
    return {key: np.array(value) for key, value in values.items()}


def _columns(count: int, **values: Any) -> State:
    return {name: np.resize(value, count) for name, value in values.items()}


def _causal_search(state: State) -> State:
    """Each skill gets an effect, whose pattern is taken when it next shows, and an empty guess."""
    rows, now, count = (state[f"reward/{key}"] for key in ("hypotheses/rows", "now", "count"))
    rows = rows[rows[:, 25] > 0]
    pan, tilt, effect_pan, effect_tilt, change, earliest, latest, _, number = rows.T[:9]
    lasts, toggles, due, hits, misses = rows.T[[12, 15, 16, 20, 21]]
    n, evidence, interest, delay = len(rows), rows[:, 24], rows[:, 26], (earliest + latest) / 2
    effects = _columns(
        n,
        **{"number": np.arange(n), "pan": effect_pan, "tilt": effect_tilt, "change": change},
        **{
            "extent": 0.0,
            "witnessed": 0,
            **dict.fromkeys(["unseen", "blind", "vigour", "likeness"], 0.0),
            "turns": 0,
            "prior": 1.0,
            "state": 0,
            "lasts": lasts,
            "lingers": toggles > 0,
        },
        **dict.fromkeys(["born_at", "seen_at", "turned_at", "lost_at", "stirred_at"], -1e9),
        **dict.fromkeys(["partial", "real"], True),
        **dict.fromkeys(["on", "news", "stirring"], False),
        passes=(toggles == 0) & (lasts > 0),
    )
    shapes = {"pattern": ((169, 10), "f4"), "history": ((_HISTORY,), "i1"), "origin": ((2,), "f8")}
    effects |= {name: np.array([np.zeros(*shape)] * n) for name, shape in shapes.items()}
    effects["sights"] = np.array([np.full((16, 4), 9.0)] * n)
    links = _columns(
        2 * n,
        **{"effect": np.arange(n), "pan": pan, "tilt": tilt, "radius": np.radians(3)},
        **{"lag": delay + 1, "latest": latest + 1, "toggles": toggles > 0, "due": due},
        **{"needs": -1, "without": -1, "evidence": evidence, "interest": interest},
        **dict.fromkeys(["dwell", "weigh_at", "promise", "used_at", "support", "came"], 0.0),
        uneven=0.0,
        **{"earliest": earliest, "wealth": 1.0, "blind": 3.0},
        **{
            "reliability": 0.85,
            "explained": 0,
            "failures": 0,
            "settled": True,
            "echo": False,
        },
        number=np.append(number, count + 1 + np.arange(n)).astype(int),
        hits=np.append(hits, np.zeros(n)).astype(int),
        trials=np.append(hits + misses, np.zeros(n)).astype(int),
        confirmed=np.arange(2 * n) < n,
    )
    table, tick = np.zeros((256, 15), np.float32), state["reward/tick"]
    record = delay * tick, hits, hits + misses, evidence, interest, toggles
    table[:n, :11], table[:n, 12] = np.column_stack([rows[:, :5], *record]), lasts * tick
    times = ["begun_at", "agenda/wasted", "agenda/bout_at", "held_until", "coverage/faded_at"]
    times += [f"trial/{name}" for name in ("since", "moved_at", "pause", "look_at", "landed_at")]
    others = {
        **dict.fromkeys(times, 0.0),
        **dict.fromkeys(["goal", "pressing", "recalling", "trial/phase", "effects/rested"], 0),
        **{
            "turned": True,
            "under_way": False,
            "directed": False,
            "errand": np.zeros(3),
            "trial/was_on": False,
            "trial/renews": False,
        },
        **{"table": table, "untried": np.ones((37, 47), np.float32)},
        **{"coverage/counts": np.zeros((1, 120, 240), np.float32), "coverage/effects": [-1]},
        **{"effects/count": n, "effects/now": now, "effects/stirs/rows": np.full((64, 4), -1e9)},
        **{"effects/path": np.zeros((_HISTORY, 3)), "effects/resting": np.zeros(_HISTORY, bool)},
        **{"repertoire/count": count + n},
        "effects/drawn": np.zeros(_HISTORY, bool),
    }
    wager = {"guess": 0, "turns": 0, "longest": 0.0, "rate": 0.0, "missed": False}
    others |= nest("repertoire/wager", _arrays(wager | {"lent": np.zeros((24, 13))}))
    return _arrays(others) | nest("effects/known", effects) | nest("repertoire/links", links)


STEPS = {1: from_version_1, 2: from_version_2}  # by the format that each starts from
