"""What follows --ros-args on the command line, read as any ROS node reads it."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from curiobot.core.errors import InputError

FLAG, END = "--ros-args", "--"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"after {FLAG}, {message}; it takes -r, -p and --params-file")


def as_options(words: Sequence[str]) -> list[str]:
    """The command line, with its ROS arguments as the options that mean the same."""
    ours: list[str] = []
    theirs: list[str] = []
    into = ours
    for word in words:
        if word == FLAG or (word == END and into is theirs):
            into = theirs if word == FLAG else ours
        else:
            into.append(word)
    if not theirs:
        return ours
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("-r", "--remap", action="append", default=[])
    parser.add_argument("-p", "--param", action="append", default=[])
    parser.add_argument("--params-file")
    given = parser.parse_args(theirs)
    spaces = [rule.removeprefix("__ns:=") for rule in given.remap if rule.startswith("__ns:=")]
    rules = " ".join(rule for rule in given.remap if not rule.startswith("__ns:="))
    ours += [f"--namespace={space}" for space in spaces[:1]]  # ROS takes the first
    ours += [f"--set={change}" for change in given.param]
    ours += [f"--set=remappings={rules}"] * bool(rules)
    return ours + [f"--params={given.params_file}"] * bool(given.params_file)
