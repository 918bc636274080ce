"""Columns that have a type already, as those of Parquet and of tables in memory do."""

from uuid import UUID

import polars as pl

from reputation.errors import InputError
from reputation.files.sheet import Sheet

UUID_BYTES = 16


def usable(cells: pl.Series, role: str, sheet: Sheet) -> pl.Series:
    """As text, numbers or dates. No role takes anything else."""
    if cells.dtype.is_nested() or cells.dtype in (pl.Duration, pl.Time, pl.Object):
        raise InputError(f"{sheet.name}: the {role} must be text, a number or a date, not {cells.dtype}")
    if cells.dtype != pl.Binary:
        return cells
    distinct = cells.unique().drop_nulls().to_list()
    try:
        texts = [each.decode() for each in distinct]
    except UnicodeDecodeError:
        texts = [str(UUID(bytes=each)) if len(each) == UUID_BYTES else each.hex() for each in distinct]
    return cells.replace_strict(distinct, texts, default=None, return_dtype=pl.String)


def as_text(cells: pl.Series) -> pl.Series:
    """A whole number has no point, however it is stored. pandas makes floats of a column with a gap.

    >>> as_text(pl.Series([7.0, 7.5, 1e16, float("nan")])).to_list()
    ['7', '7.5', '10000000000000000', None]
    """
    if not (cells.dtype.is_float() or cells.dtype.is_decimal()):
        return cells.cast(pl.String)
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    whole = cells.cast(pl.Int128, strict=False).cast(pl.String)
    return whole.zip_with((cells == cells.floor()) & whole.is_not_null(), cells.cast(pl.String))
