"""Columns of numbers."""

import numpy as np
import polars as pl

from reputation.files.sheet import Sheet, quoted, trimmed
from reputation.kernels.arrays import Floats

_THOUSANDS = r"^[+-]?[1-9][0-9]{0,2},[0-9]{3}$"


def plain_numbers(cells: pl.Series) -> pl.Series:
    """Null wherever a cell is not simply a number."""
    if cells.dtype == pl.Float32 or cells.dtype in (pl.Categorical, pl.Enum):
        cells = cells.cast(pl.String)  # A single-precision 0.1 then reads as 0.1.
    if cells.dtype.is_numeric() or cells.dtype in (pl.String, pl.Boolean):
        return cells.cast(pl.Float64, strict=False)
    return pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)


def as_numbers(cells: pl.Series, role: str, sheet: Sheet, line: pl.Series) -> Floats:
    """Every cell must hold a finite number. It may have a decimal comma, or be true or false."""
    numbers = plain_numbers(cells)
    if numbers.has_nulls() and cells.dtype == pl.String:
        cells = trimmed(cells)
        _check_commas(cells, sheet, line)
        spelled = cells.str.to_lowercase().replace({"true": "1", "false": "0"})
        numbers = plain_numbers(spelled.str.replace_many([",", "−"], [".", "-"]))
    values = numbers.to_numpy()
    if not (finite := np.isfinite(values)).all():
        cell = cells[row := int(finite.argmin())]
        problem = f"it has no {role}" if cell is None else f"the {role} {quoted(cell)} is not a finite number"
        others = len(values) - int(finite.sum()) - 1
        raise sheet.error(line[row], problem + " (and later rows have the same fault)" * (others > 0))
    return values


def _check_commas(cells: pl.Series, sheet: Sheet, line: pl.Series) -> None:
    has_comma = cells.str.contains(",", literal=True)
    if not sheet.decimal_comma and has_comma.any() and cells.filter(has_comma).str.contains(_THOUSANDS).all():
        row = has_comma.arg_true()[0]
        problem = (
            f"the comma in {quoted(cells[row])} could mark decimals or thousands: write a point, or none"
        )
        raise sheet.error(line[row], problem)
