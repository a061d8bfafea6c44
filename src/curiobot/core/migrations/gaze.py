"""The gaze stack's saved state, as earlier formats had it."""

from curiobot.core.state import State


def from_version_1(state: State, preset: str) -> State:
    return state
