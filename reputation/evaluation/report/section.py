"""What the page is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from reputation.files.writing import for_reading


class Cell(NamedTuple):
    text: str
    is_number: bool


@dataclass(frozen=True)
class Exhibit:
    frame: pl.DataFrame
    caption: str = ""
    lead_row: bool = False
    """Whether the first row stands out."""

    @property
    def header(self) -> list[Cell]:
        return [Cell(name, dtype.is_numeric()) for name, dtype in self.frame.schema.items()]

    @property
    def rows(self) -> list[list[Cell]]:
        numeric = [cell.is_number for cell in self.header]
        columns = [for_reading(column, ",") for column in self.frame]
        return [list(map(Cell, row, numeric)) for row in zip(*columns, strict=True)]


@dataclass(frozen=True)
class Section:
    """All text is escaped on the page, but for the charts, which Matplotlib has escaped."""

    title: str
    text: str
    charts: Sequence[str] = ()
    """From `charts.as_svg`."""
    tables: Sequence[Exhibit] = ()
    glossary: dict[str, str] = field(default_factory=dict)
