"""The held-out scores, under the import path that the manual first gave them."""

from curiobot.experiments.explore.held_out import *  # noqa: F403
