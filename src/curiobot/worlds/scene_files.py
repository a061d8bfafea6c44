"""Finding, reading and writing scene files of any kind."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AfterValidator, field_validator

from curiobot.core.errors import InputError, suggestion
from curiobot.core.settings import Settings, setting, validate
from curiobot.core.yaml_files import read_yaml

BUILT_IN = Path(__file__).parent / "scenes"
FORMAT_VERSION = 1


def _plain_name(name: str) -> str:
    """An accent is the same whether it is composed or not. Many scripts also need marks."""
    name = unicodedata.normalize("NFC", name.lower())
    plain = all(c.isalnum() or c in "_- " or unicodedata.category(c)[0] == "M" for c in name)
    if not (0 < len(name) <= 40 and plain):
        raise ValueError(f"{name!r:.60} should be 1 to 40 letters, digits, spaces, - or _")
    return name


Name = Annotated[str, AfterValidator(_plain_name)]


def check_names(names: Iterable[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"two things are called '{min(twice)}'")


class SceneFile(Settings):
    format_version: int = setting(FORMAT_VERSION, "The version of the scene format", ge=1)

    @field_validator("format_version")
    @classmethod
    def _readable(cls, version: int) -> int:
        if version > FORMAT_VERSION:
            raise ValueError(f"{version} is from a newer curiobot; upgrade to read this scene")
        return version


Scene = TypeVar("Scene", bound=SceneFile)


def find_scene(name: str | Path) -> Path:
    """The file at the path `name`, or else the built-in scene of that name."""
    path = Path(name).expanduser()
    built_in = {file.stem: file for file in BUILT_IN.glob("*.yaml")}
    if not path.is_file() and str(name).lower() in built_in:
        return built_in[str(name).lower()]
    if not path.is_file():
        hint = suggestion(str(name), built_in)
        raise InputError(f"there is no scene file or built-in scene '{name}'; {hint}")
    return path.resolve()


def read_scene(model: type[Scene], path: Path) -> Scene:
    if (values := read_yaml(path)) is None:
        raise InputError(f"{path} is empty")
    return validate(model, values, str(path))
