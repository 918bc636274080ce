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
    return pl.repeat(None, len(cells), dtype=pl.Float64, eager=True).alias(cells.name)


def loose_numbers(cells: pl.Series) -> pl.Series:
    """The same, but a number may have spaces around it, a decimal comma or a typeset minus."""
    if (numbers := plain_numbers(cells)).null_count() == cells.null_count() or cells.dtype != pl.String:
        return numbers
    return plain_numbers(trimmed(cells).str.replace_many([",", "−"], [".", "-"]))


def as_numbers(cells: pl.Series, role: str, sheet: Sheet, line: pl.Series) -> Floats:
    """Every cell must hold a finite number."""
    check_commas(cells, sheet, line)
    numbers = loose_numbers(cells).to_numpy()
    for row in np.flatnonzero(~np.isfinite(numbers))[:1].tolist():
        raise sheet.error(line[row], f"the {role} {quoted(cells[row])} is not a finite number")
    return numbers


def check_commas(cells: pl.Series, sheet: Sheet, line: pl.Series) -> None:
    has_comma = cells.str.contains(r"^[+-]?[\d,]*,\d+$")
    if not sheet.decimal_comma and has_comma.any() and cells.filter(has_comma).str.contains(_THOUSANDS).all():
        row = has_comma.arg_true()[0]
        problem = (
            f"the comma in {quoted(cells[row])} could mark decimals or thousands: write a point, or none"
        )
        raise sheet.error(line[row], problem)
