"""The two ways curiobot fails on purpose."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

MOST_CHOICES = 20  # that a message lists


class InputError(ValueError):
    """Something the user gave is wrong, and nothing was changed. Exit status 2."""


class RunError(RuntimeError):
    """The input was fine but the work could not be finished. Exit status 1."""


@contextmanager
def located(where: str) -> Iterator[None]:
    """An InputError in the block begins with `where`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}{error}") from None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """In the block, a file that cannot be read is the user's to mend."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


@contextmanager
def exiting_on_error() -> Iterator[None]:
    """Round a command: a foreseen error ends it with one line and its status."""
    try:
        yield
    except (InputError, RunError, OSError) as error:
        print(f"curiobot: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a sentence about a misspelt `word`: the nearest known word, or the choices."""
    choices = sorted(known)
    if close := get_close_matches(word, choices, n=1):
        return f"did you mean '{close[0]}'?"
    if len(choices) > MOST_CHOICES:
        near = get_close_matches(word, choices, n=3, cutoff=0)
        return f"the nearest of the {len(choices)} are {', '.join(near)}"
    return f"choose from {', '.join(choices)}" if choices else "there is none to choose from"
