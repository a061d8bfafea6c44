"""Bringing a state that an earlier release saved up to the present format.

These are changes of plain arrays, so that no model keeps code for its own past.
"""

from curiobot.core.migrations import explore, gaze
from curiobot.core.state import State

_FROM_VERSION_1 = {"gaze": gaze.from_version_1, "explore": explore.from_version_1}


def upgraded(state: State, stack: str, preset: str, version: int) -> State:
    if version == 1 and stack in _FROM_VERSION_1:
        return _FROM_VERSION_1[stack](state, preset)
    return state
