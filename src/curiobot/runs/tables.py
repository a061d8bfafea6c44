"""Tables of results as CSV files."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from curiobot.runs.files import write_text


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that begins like a formula."""
    risky = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if risky else value


def write_table(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    columns, text = list({key: None for row in rows for key in row}), io.StringIO()
    lines: list[list[Any]] = [columns, *([row.get(key) for key in columns] for row in rows)]
    csv.writer(text).writerows([_cell(value) for value in line] for line in lines)
    write_text(path, text.getvalue())
