"""A table from any format, before its cells have been given a meaning."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import polars as pl

from reputation.errors import InputError

LINE = "line"
TOP_ROWS = 50
"""How far down a header may be."""

Notify: TypeAlias = Callable[[str], None]
"""Told of each guess that reading makes."""
Top: TypeAlias = list[list[str]]
"""The cells of the first rows, trimmed."""


@dataclass(frozen=True)
class Sheet:
    name: str
    unit: str
    """What the user counts to find a row: "line", "row" or "record"."""
    header: list[str] | None
    width: int
    batches: Iterable[pl.DataFrame]
    """The rows below the header, to be read once. Columns are named "0", "1" and so on, and `LINE`."""
    typed_by_hand: bool = False
    """If so, spaces around an id and how its accents are encoded mean nothing."""
    title_rows: int = 0
    """How many rows above the header hold anything."""
    decimal_comma: bool = False
    """Whether 1,234 is surely below 2."""
    expected_rows: int = 0
    """A generous guess, where there are many batches."""

    @property
    def origin(self) -> str:
        return f"{self.name}, {self.unit}"

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.origin} {line}: {problem}")


def numbered(frame: pl.DataFrame, first_line: int = 1) -> pl.DataFrame:
    """A frame in the form of a sheet's batch."""
    columns = {str(place): column for place, column in enumerate(frame)}
    return pl.DataFrame(columns).with_row_index(LINE, first_line)


def trimmed(cells: pl.Series) -> pl.Series:
    """As text, with null for a blank."""
    return cells.cast(pl.String).str.strip_chars().replace("", None)


def quoted(cell: object) -> str:
    """A cell as a message shows it."""
    text = str(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")
