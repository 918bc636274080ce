"""A sheet of items by raters, with blanks."""

from collections import Counter
from dataclasses import replace

import polars as pl

from reputation.errors import InputError
from reputation.files.roles import WEAK, claims
from reputation.files.rows import is_filled
from reputation.files.sheet import LINE, Sheet, quoted

SUMMARIES = {"total", "totals", "sum", "average", "avg", "mean", "median"}


def unfold_grid(sheet: Sheet) -> Sheet:
    """A row for each filled cell. Where the corner names the raters, they run down and the items across."""
    corner, *across = sheet.header or [""]
    if not across:
        raise InputError(f"{sheet.name}: a grid needs a column of items, and then a column for each rater")
    roles = ["rater", "item"] if claims(corner).get("rater", WEAK) < WEAK else ["item", "rater"]
    for name, uses in Counter(filter(None, across)).most_common(1):
        if uses > 1:
            raise InputError(f"{sheet.name}: {quoted(name)} heads {uses} columns")
    cells = pl.concat([_unfold(batch, across) for batch in sheet.batches] or [pl.DataFrame()])
    if cells.is_empty():
        raise InputError(f"{sheet.name} has no rows of data")
    _refuse_summaries(sheet, cells, across)
    return replace(sheet, header=[*roles, "value"], width=3, batches=[cells])


def _unfold(batch: pl.DataFrame, across: list[str]) -> pl.DataFrame:
    cells = batch.cast({str(place + 1): pl.String for place in range(len(across))}).unpivot(index=[LINE, "0"])
    cells = cells.filter(is_filled(cells["value"]) & (cells["value"] != "NaN")).sort(
        LINE, maintain_order=True
    )
    names = pl.Series(across).gather(cells["variable"].cast(pl.UInt32) - 1)
    return cells.select(LINE, "0", names.alias("1"), pl.col("value").alias("2"))


def _refuse_summaries(sheet: Sheet, cells: pl.DataFrame, across: list[str]) -> None:
    """A last row or column of totals would otherwise be scored with the rest."""
    for kind, name in {"row": str(cells["0"][-1]), "column": next(filter(None, across[::-1]), "")}.items():
        if name.strip(" :").casefold() in SUMMARIES:
            raise InputError(
                f"{sheet.name}: the last {kind}, {quoted(name)}, looks like a summary: remove it"
            )
