"""The gaze stack's saved state, as earlier formats had it."""

from curiobot.core.state import State

_PREFIXES = {"reward/unrest/": "reward/base_rates/"}


def from_version_1(state: State, preset: str) -> State:
    return {_renamed(key): value for key, value in state.items()}


def _renamed(key: str) -> str:
    old = next((old for old in _PREFIXES if key.startswith(old)), "")
    return _PREFIXES.get(old, "") + key.removeprefix(old)
