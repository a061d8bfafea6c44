"""From a recording and what the user asked for, to a checked job."""

from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from curiobot.bags.bag import METADATA, Bag, is_bag
from curiobot.bags.foreign import ForeignBag
from curiobot.bags.recording import BAG, PICTURE, START, Recording, recorded_settings
from curiobot.bags.shot import Source
from curiobot.bags.video import Video
from curiobot.core.errors import InputError
from curiobot.core.settings import check_keys, describe, flatten
from curiobot.runs.files import PARAMS
from curiobot.runs.params_files import read_params
from curiobot.runs.plan import Plan, make_plan
from curiobot.runs.request import Job, make_job, refuse_imports
from curiobot.runs.stacks import Stack, find_stack

_OF_THE_RUN = ("stack", "preset", "seed", "period", PICTURE)
_OF_THE_ROBOT = ("camera.", "head.")


def _locate(path: Path) -> Path:
    """A run folder stands for its bag, and so does a bag's metadata.yaml."""
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"there is no file or folder {path}")
    if (path / PARAMS).is_file() and not (path / BAG).is_dir():
        raise InputError(f"{path} has no {BAG}/: that run was not made with --record")
    if (path / BAG).is_dir() and not (path / METADATA).exists():
        return path / BAG
    return path.parent if path.name == METADATA else path


def _open_bag(path: Path) -> Bag | None:
    try:
        return Bag(path) if is_bag(path) else None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _source(plan: Plan, bag: Bag | None) -> Source:
    replay = plan.run.replay
    if bag and (recorded_settings(bag) or {}).get("stack") == plan.stack.name:
        return Recording(bag)
    source: Source
    if bag:
        source = ForeignBag(bag, plan.run, with_head="joints" in plan.wiring.signals)
    else:
        source = Video(Path(replay.source))
    if replay.verify:
        raise InputError(
            f"{replay.source} is not a {plan.stack.name} run made with --record, so it holds "
            "nothing to verify against"
        )
    return source


def open_source(plan: Plan) -> Source:
    if not plan.run.replay.source:
        raise InputError("the replay robot needs a recording: use `curiobot replay SOURCE`")
    return _source(plan, _open_bag(_locate(Path(plan.run.replay.source))))


def _inherited(bag: Bag, stack: Stack, given: Mapping[str, Any]) -> dict[str, Any]:
    """The recorded settings. Under another preset, only those of the run and its robot."""
    stored = recorded_settings(bag)
    if stored is None or stored["stack"] != stack.name:
        return {}
    try:
        check_keys(stored, [*_OF_THE_RUN, *(entry.key for entry in describe(stack.settings))])
    except InputError as error:
        raise InputError(f"{bag.path} is from another version of curiobot: {error}") from None
    if str(given.get("preset", stored["preset"])).lower() != stored["preset"]:
        return {key: x for key, x in stored.items() if key.startswith(_OF_THE_RUN + _OF_THE_ROBOT)}
    refuse_imports(bag.path, stored, given)
    return stored | {"replay.restore": bool(bag.counts[START])}


def replay_job(
    source: Path,
    stack_name: str | None,
    values: Mapping[str, Any],
    params: Path | None,
    out: Path | None,
    check: Callable[[Plan, Source], Mapping[str, Any]],
    namespace: str | None = None,
) -> Job:
    """`values` override the parameter file, which overrides the recorded settings.

    `check` is given the open recording, and raises if it will not play. It gives the settings
    that the frames decide.
    """
    path = _locate(source)
    bag = _open_bag(path)
    try:
        stored = (bag and recorded_settings(bag)) or {}
        stack = find_stack(stack_name or stored.get("stack", "gaze"))
        given = read_params(params, stack, namespace=namespace, robot="replay") if params else {}
        given.pop("steps", None)  # a file's is the length of a run, and would cut this one short
        given |= flatten(values)
        given = (_inherited(bag, stack, given) if bag else {}) | given
        given |= {"robot": "replay", "replay.source": str(path.absolute())}
        given.pop("scene", None)
        plan = make_plan(stack.name, given)
        with closing(_source(plan, bag)) as found:
            given |= check(plan, found)
            steps = min(found.frames, plan.run.steps) if "steps" in given else found.frames
    finally:
        if bag:
            bag.close()
    return make_job(stack.name, given | {"steps": steps}, out=out, namespace=namespace)
