"""Tables whose columns have names and types already: Parquet, pandas, Polars and Arrow."""

import os
from typing import Any

import polars as pl

from reputation.errors import InputError
from reputation.files.sheet import Sheet, numbered
from reputation.files.source import Source

# Polars panics on a zone such as +05:30 unless told not to check it. Only the instants are read here.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


def read_parquet(source: Source) -> Sheet:
    try:
        return frame_sheet(source.name, pl.read_parquet(source.data))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"cannot read {source.name}: {str(error).splitlines()[0]}") from None


def read_table(table: Any, grid: bool) -> Sheet:
    if isinstance(table, pl.LazyFrame):
        table = table.collect()
    elif type(table).__module__.partition(".")[0] == "pandas":
        table = _from_pandas(table, grid)
    elif not hasattr(table, "__arrow_c_stream__"):
        raise InputError(f"give a path or a pandas, Polars or Arrow table, not {type(table).__name__}")
    return frame_sheet("the table", pl.DataFrame(table))


def frame_sheet(name: str, frame: pl.DataFrame) -> Sheet:
    return Sheet(name, "row", frame.columns, frame.width, [numbered(frame)])


def _from_pandas(table: Any, grid: bool) -> pl.DataFrame:
    """Column by column, which needs no PyArrow and lets one column hold both 7 and "ann"."""
    named = any(name is not None and name not in table.columns for name in table.index.names)
    if named or (grid and table.index.dtype.kind == "O"):
        table = table.reset_index()
    if table.columns.has_duplicates:
        raise InputError(f"the table has two columns named {table.columns[table.columns.duplicated()][0]!r}")
    return pl.DataFrame([_column(str(name), column) for name, column in table.items()])


def _column(name: str, column: Any) -> pl.Series:
    if column.dtype.kind == "M":
        return pl.Series(name, column.to_numpy("datetime64[us]"))
    if column.dtype.kind == "m":
        return pl.Series(name, column.to_numpy("timedelta64[us]"))
    if column.dtype.kind in "biuf" and not column.hasnans:
        return pl.Series(name, column.to_numpy())
    if column.dtype.kind == "f":
        return pl.Series(name, column.to_numpy(float, na_value=float("nan")), nan_to_null=True)
    number, distinct = column.astype("string").factorize()  # A missing cell gets -1, which is the last.
    return pl.Series(name, [*distinct.tolist(), None], pl.String).gather(number)
