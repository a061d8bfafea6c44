"""The `curiobot` command. Each command imports what it needs, so that --help is quick."""

import os
import sys

from curiobot.core.errors import InputError, RunError


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are far too small to share
    from curiobot.cli.commands import app

    try:
        app(prog_name="curiobot")
    except (InputError, RunError, OSError) as error:
        print(f"curiobot: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
