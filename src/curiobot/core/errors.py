"""The two ways curiobot fails on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user gave is wrong, and nothing was changed. Exit status 2."""


class RunError(RuntimeError):
    """The input was fine but the work could not be finished. Exit status 1."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a sentence about a misspelt `word`: the nearest known word, or all of them."""
    choices = sorted(known)
    if close := get_close_matches(word, choices, n=1):
        return f"did you mean '{close[0]}'?"
    return f"choose from {', '.join(choices)}" if choices else "there is none to choose from"
