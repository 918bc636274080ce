"""What the page is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl


class Cell(NamedTuple):
    text: str
    is_number: bool


@dataclass(frozen=True)
class Table:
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
        return [list(map(Cell, map(_text, row), numeric)) for row in self.frame.rows()]


@dataclass(frozen=True)
class Section:
    """All text is escaped on the page, but for the charts, which Matplotlib has escaped."""

    title: str
    text: str
    charts: Sequence[str] = ()
    """From `charts.as_svg`."""
    tables: Sequence[Table] = ()
    glossary: dict[str, str] = field(default_factory=dict)


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.3f}" if abs(value) >= 0.001 or not value else f"{value:.1e}"
    if isinstance(value, int):
        return f"{value:,}"
    return "–" if value is None else str(value)
