"""A table from any format, before its cells have been given a meaning."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import TypeAlias

import polars as pl

from reputation.errors import InputError

LINE = "line"
RETRACTS = "retracts"
"""A column that only records of JSON have: whether each is a retraction."""
TOP_ROWS = 50
"""How far down a header may be."""
OPENING_ROWS = 20_000

Notify: TypeAlias = Callable[[str], None]
"""Told of each guess that reading makes."""
Top: TypeAlias = list[list[str]]
"""The cells of the first rows, trimmed."""


class Question(InputError):
    """Reading stops where it would have to guess, and says how to answer."""

    def __init__(self, problem: str, advice: str) -> None:
        super().__init__(problem, advice)
        self.problem, self.advice = problem, advice

    def __str__(self) -> str:
        return f"{self.problem}: {self.advice}"


@dataclass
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

    @cached_property
    def opening(self) -> pl.DataFrame:
        """The first rows, which are still to be read with the others."""
        rest = iter(self.batches)
        first = list(islice(rest, 1))
        self.batches = chain(first, rest)
        blank = pl.DataFrame(schema=dict.fromkeys(map(str, range(self.width)), pl.String))
        return first[0].head(OPENING_ROWS) if first else blank

    def column_name(self, place: int) -> str:
        return self.header[place] if self.header else f"column {place + 1}"

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.origin} {line}: {problem}")


def numbered(frame: pl.DataFrame, first_line: int = 1) -> pl.DataFrame:
    """A frame in the form of a sheet's batch."""
    columns = {str(place): column for place, column in enumerate(frame)}
    return pl.DataFrame(columns).with_row_index(LINE, first_line)


def trimmed(cells: pl.Series) -> pl.Series:
    """As text, with null for a blank."""
    return cells.cast(pl.String).str.strip_chars().replace("", None)


def listed(cells: Sequence[str]) -> str:
    """The first few, as a message shows them."""
    return ", ".join(map(quoted, cells[:12])) + ", ..." * (len(cells) > 12)


def quoted(cell: object) -> str:
    """A cell as a message shows it."""
    text = str(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")
