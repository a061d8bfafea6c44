"""A run with --view, and its page under a user's hands."""

import re
from contextlib import contextmanager

from tests.harness import started, wait_until


@contextmanager
def watched(*words, out):
    """The run, and its page's address."""
    with started(*words, "--view", out=out) as run:
        wait_until(lambda: "Watch at" in run.output or run.ended)
        assert not run.ended, run.output
        yield run, re.search(r"Watch at (\S+)", run.output)[1]


def until(tab, code):
    return wait_until(lambda: tab.evaluate(f"typeof run == 'object' && run && ({code})"))


def text(tab, selector):
    return tab.evaluate(f"document.querySelector({selector!r}).innerText")


def click(tab, selector):
    """With the mouse, so that a hidden or covered control cannot be pressed."""
    box = tab.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    for kind in ("mousePressed", "mouseReleased"):
        tab.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)


def press(tab, key):
    for kind in ("keyDown", "keyUp"):
        tab.call("Input.dispatchKeyEvent", type=kind, key=key)


def seen(tab, selector, screenshot):
    """The part of a screenshot that an element covers."""
    box = tab.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
    assert box["bottom"] <= len(screenshot) and box["right"] <= screenshot.shape[1]
    rows, columns = (
        slice(int(box[a]), int(box[b])) for a, b in [("top", "bottom"), ("x", "right")]
    )
    return screenshot[rows, columns].astype(int)
