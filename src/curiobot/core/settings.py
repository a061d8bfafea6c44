"""Settings, each declared once. Validation, ROS descriptors and the reference derive from here."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo
from pydantic import field_validator as validates_field
from pydantic import model_validator as validates_model

from curiobot.core.errors import InputError, suggestion


def setting(
    default: Any, meaning: str, *, unit: str = "", paper: bool = False, **range: Any
) -> Any:
    """Declare a setting. `paper` marks a published value; `range` takes ge, gt, le and lt."""
    extra: dict[str, Any] = {"unit": unit, "paper": paper}
    return Field(default, description=meaning, json_schema_extra=extra, **range)


class Settings(BaseModel):
    """An immutable group of settings that reads keys and choices in any letter case."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    def unread(self) -> frozenset[str]:
        """The dotted keys that the parts chosen here never read."""
        return frozenset()

    @validates_model(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        values = {}
        for key, value in given.items():
            name = str(key).lower()
            if name not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'; {suggestion(name, cls.model_fields)}")
            if name in values:
                raise ValueError(f"'{name}' is given twice")
            values[name] = value
        return values

    @validates_field("*", mode="before")
    @classmethod
    def _as_people_write(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and kind in (int, float):
            raise ValueError(f"should be a number, not {value}")
        if isinstance(value, str) and get_origin(kind) is Literal:
            return value.lower()
        if isinstance(value, str) and kind is int and "e" in value.lower():
            with suppress(ValueError):
                return float(value)  # 1e3
        return value


Model = TypeVar("Model", bound=Settings)


class Description(NamedTuple):
    """All that is declared about one setting."""

    key: str
    default: Any
    meaning: str
    unit: str
    paper: bool
    bounds: dict[str, float]  # by pydantic's names: ge, gt, le, lt
    choices: tuple[Any, ...]

    @property
    def allowed(self) -> str:
        signs = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
        limits = [f"{signs[name]} {limit:.10g}" for name, limit in self.bounds.items()]
        return ", ".join(limits + [str(choice) for choice in self.choices])


def describe(model: type[Settings], prefix: str = "") -> Iterator[Description]:
    """Every setting of `model` and its sections, under dotted keys."""
    for name, field in model.model_fields.items():
        kind = field.annotation
        if get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, Settings):
            yield from describe(kind, f"{prefix}{name}.")
            continue
        extra = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
        yield Description(
            key=prefix + name,
            default=field.default,
            meaning=field.description or "",
            unit=str(extra.get("unit", "")),
            paper=bool(extra.get("paper")),
            bounds={
                bound: getattr(rule, bound)
                for bound in ("ge", "gt", "le", "lt")
                for rule in field.metadata
                if hasattr(rule, bound)
            },
            choices=get_args(kind) if get_origin(kind) is Literal else (),
        )


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested or dotted keys as lower-case dotted keys, as ROS names parameters."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        key = prefix + str(name).lower()
        entries = flatten(value, f"{key}.") if isinstance(value, Mapping) else {key: value}
        if twice := flat.keys() & entries.keys():
            raise InputError(f"'{min(twice)}' is given twice")
        flat |= entries
    return flat


def check_keys(given: Mapping[str, Any], known: list[str]) -> None:
    """Refuse a dotted key that is not `known`, suggesting the one that was meant."""
    for key in given:
        if key not in known:
            same_leaf = [name for name in known if name.endswith(f".{key}")]
            section = [name for name in known if name.startswith(f"{key}.")]
            siblings = [name for name in known if name.startswith(key.partition(".")[0] + ".")]
            close = get_close_matches(key, known)
            hint = suggestion(key, same_leaf or section or close or siblings or known)
            raise InputError(f"unknown setting '{key}'; {hint}")


def configure(model: type[Model], *layers: Mapping[str, Any]) -> Model:
    """Build `model` from nested or dotted values. A later layer overrides an earlier one."""
    flat = {key: value for layer in layers for key, value in flatten(layer).items()}
    check_keys(flat, [entry.key for entry in describe(model)])
    nested: dict[str, Any] = {}
    for key, value in flat.items():
        *sections, name = key.split(".")
        branch = nested
        for section in sections:
            branch = branch.setdefault(section, {})
        branch[name] = value
    return validate(model, nested)


def validate(model: type[Model], values: Any, source: str = "") -> Model:
    """Build `model`, or raise one message that names `source` and the first wrong key."""
    try:
        return model.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    where = "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in error["loc"])
    if error["type"] == "value_error":
        why = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        why = "is required"
    elif error["type"] == "model_type":
        why = f"should be a set of 'key: value' lines (got {error['input']!r:.60})"
    else:
        why = f"{error['msg'].removeprefix('Input ')} (got {error['input']!r:.60})"
    raise InputError(": ".join(filter(None, [source, where.lstrip("."), why])))


def preset_values(presets: Mapping[str, Mapping[str, Any]], name: str) -> Mapping[str, Any]:
    """The values that preset `name` changes."""
    if (values := presets.get(str(name).lower())) is None:
        raise InputError(f"unknown preset '{name}'; {suggestion(str(name), presets)}")
    return values
