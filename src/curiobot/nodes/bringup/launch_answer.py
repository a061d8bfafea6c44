"""`curiobot-describe KIND [NAME:=VALUE ...]`: check launch arguments, and print the graph as JSON.

It starts nothing. A refusal is printed as {"error": "..."}.
"""

import argparse
import json
import os
import signal
import sys
from collections.abc import Sequence

from curiobot.core.errors import InputError, RunError
from curiobot.nodes.bringup.launch_names import ARGUMENTS, REPLAY_ARGUMENTS, refuse_unknown
from curiobot.nodes.bringup.launch_query import REPLAY, Layout


def _layout(kind: str, words: Sequence[str]) -> Layout:
    if malformed := [word for word in words if ":=" not in word]:
        raise InputError(f"'{malformed[0]}' is not of the form NAME:=VALUE")
    arguments = dict(word.split(":=", 1) for word in words)
    refuse_unknown(arguments, REPLAY_ARGUMENTS if kind == REPLAY else ARGUMENTS)
    try:
        from curiobot.nodes.bringup.launch_arguments import layout_from_arguments
    except ImportError as error:
        raise RunError(
            f"curiobot was built with {sys.executable}, which lacks its libraries ({error}). "
            "With ROS sourced, run `make setup` in curiobot's folder, and `colcon build` again"
        ) from None
    return layout_from_arguments(kind, arguments)


def main() -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # there is nothing to save, so no traceback
    parser = argparse.ArgumentParser(prog="curiobot-describe", description=__doc__)
    parser.add_argument("kind", help="gaze, explore or replay")
    parser.add_argument("arguments", nargs="*", metavar="NAME:=VALUE", help="as for ros2 launch")
    options = parser.parse_args()
    with os.fdopen(os.dup(1), "w") as out:
        os.dup2(2, 1)  # what a library or a user's part prints must not spoil the answer
        try:
            answer, status = _layout(options.kind, options.arguments)._asdict(), 0
        except (InputError, RunError, OSError) as error:
            answer, status = {"error": str(error)}, 2 if isinstance(error, InputError) else 1
        print(json.dumps(answer, indent=2), file=out)
    return status


if __name__ == "__main__":
    sys.exit(main())
