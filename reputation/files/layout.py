"""Where a sheet keeps each role, and its rows unfolded to one for each judgement."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from reputation.files.cells.types import as_text, usable
from reputation.files.sheet import LINE, RETRACTS, Sheet, trimmed

CRITERION_JOINT = " / "


class Spread(NamedTuple):
    """Columns that each hold a judgement, such as a grid's raters or a rubric's lines."""

    names: Mapping[int, str]
    """By place: what the column stands for."""
    named: str
    """The role that those names fill."""
    held: str
    """The role that the cells fill."""


@dataclass(frozen=True)
class Layout:
    places: Mapping[str, int]
    """The column of each role that has one to itself."""
    criteria: list[int] = field(default_factory=list)
    """The columns that together name a row's criterion."""
    spread: Spread | None = None

    @property
    def roles(self) -> set[str]:
        spread = (self.spread.named, self.spread.held) if self.spread else ()
        return {*self.places, *spread, *["criterion"] * bool(self.criteria)}

    @property
    def used(self) -> set[int]:
        return {*self.places.values(), *self.criteria, *(self.spread.names if self.spread else ())}

    def frames(self, sheet: Sheet) -> Iterator[pl.DataFrame]:
        """The sheet's batches, with a column named for each role."""
        for batch in sheet.batches:
            columns = {role: usable(batch[str(at)], role, sheet) for role, at in self.places.items()}
            if self.criteria:
                parts = (usable(batch[str(at)], "criterion", sheet) for at in self.criteria)
                columns["criterion"] = _joined(*parts)
            frame = pl.DataFrame(columns | {name: batch[name] for name in (LINE, RETRACTS) if name in batch})
            yield frame if self.spread is None else _unfolded(frame, batch, self.spread, sheet)


def _unfolded(frame: pl.DataFrame, batch: pl.DataFrame, spread: Spread, sheet: Sheet) -> pl.DataFrame:
    cells = pl.concat(as_text(usable(batch[str(at)], spread.held, sheet)) for at in spread.names)
    row, column = divmod(np.arange(len(cells)), len(spread.names))
    frame, names = frame[row], pl.Series(list(spread.names.values()), dtype=pl.String).gather(column)
    if spread.named in frame:
        names = _joined(frame[spread.named], names)
    unfolded = frame.with_columns(
        **{spread.named: names, spread.held: cells.gather(column * len(batch) + row)}
    )
    return unfolded.filter(filled_rows(batch.drop(LINE)).gather(row))


def filled_rows(frame: pl.DataFrame) -> pl.Series:
    """Whether each row holds anything."""
    return pl.DataFrame([_is_filled(cells) for cells in frame]).max_horizontal()


def _is_filled(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.String:
        return trimmed(cells).is_not_null()
    return (cells.fill_nan(None) if cells.dtype.is_float() else cells).is_not_null()


def _joined(first: pl.Series, *others: pl.Series) -> pl.Series:
    if not others:
        return first
    parts = (pl.lit(trimmed(as_text(part))) for part in (first, *others))
    return pl.select(pl.concat_str(parts, separator=CRITERION_JOINT, ignore_nulls=True)).to_series()
