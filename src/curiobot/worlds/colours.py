"""Colours in scene files."""

from typing import Annotated, Any

from PIL import ImageColor
from pydantic import BeforeValidator, Field

Channel = Annotated[int, Field(ge=0, le=255)]


def _as_rgb(value: Any) -> Any:
    if value is None:
        raise ValueError("is empty; put a colour like '#ff0000' in quotes, as # starts a comment")
    if not isinstance(value, str):
        return value
    try:
        return ImageColor.getrgb(value)
    except ValueError:
        raise ValueError(f"'{value}' is not a CSS colour name, '#rrggbb' or [r, g, b]") from None


Colour = Annotated[tuple[Channel, Channel, Channel], BeforeValidator(_as_rgb)]
