"""Numbers as a sentence gives them."""


def counted(count: float, noun: str, plural: str = "") -> str:
    """As in "1 step" and "2 steps"."""
    return f"{count:.0f} {noun if count == 1 else plural or noun + 's'}"


def decimals(value: float, places: int) -> str:
    """With no minus sign on what rounds to zero."""
    return f"{round(value, places) + 0.0:.{places}f}"
