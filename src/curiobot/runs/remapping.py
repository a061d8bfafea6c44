"""Remapping rules, as ROS writes them: FROM:=TO, or NODE:FROM:=TO for one node alone."""

import re
from typing import Any

_NAME = r"(?:~/|/)?[A-Za-z_]\w*(?:/[A-Za-z_]\w*)*"
_RULE = re.compile(rf"(?:[A-Za-z_]\w*:)?(?:rostopic://|rosservice://)?{_NAME}:={_NAME}", re.ASCII)


def checked_rules(given: Any) -> Any:
    """A list of rules, or one text with spaces or commas between them."""
    if isinstance(given, str):
        given = given.strip("[] ").replace(",", " ").split()
    if not isinstance(given, list | tuple):
        return given
    rules = [str(rule).strip("'\" ") for rule in given]
    for rule in rules:
        if re.match(r"(\w+:)?__\w+:=", rule):
            raise ValueError(f"{rule!r:.60} is not for a topic: a run names its own nodes")
        if len(rule) > 500 or not _RULE.fullmatch(rule):
            raise ValueError(f"{rule!r:.60} should be FROM:=TO, as in cmd_vel:=/base/cmd_vel")
    return rules


def leaves_namespace(rule: str, topics: tuple[str, ...]) -> bool:
    """Whether it may send one of these topics out of its node's namespace."""
    old, _, new = rule.partition(":=")
    return new.startswith("/") and any(re.search(rf"(^|[:/]){topic}$", old) for topic in topics)
