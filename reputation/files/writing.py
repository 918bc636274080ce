"""Tables as text: CSV that a spreadsheet can open safely, and cells for people to read."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from reputation.errors import InputError

ROWS_AT_ONCE = 50_000

_STARTS_A_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def to_csv(frame: pl.DataFrame, header: bool = True) -> str:
    """Numbers keep full precision. Text that a spreadsheet would run gets an apostrophe before it.

    >>> print(to_csv(pl.DataFrame({"item": ["=1+1", "-5", "007"]})), end="")
    item
    '=1+1
    -5
    007
    """
    texts = [pl.col(name) for name, dtype in frame.schema.items() if dtype == pl.String]
    return frame.with_columns(map(_defused, texts)).write_csv(include_header=header)


def csv_pieces(frame: pl.DataFrame) -> Iterator[str]:
    """`to_csv`, a part at a time."""
    yield to_csv(frame.clear())
    for rows in frame.iter_slices(ROWS_AT_ONCE):
        yield to_csv(rows, header=False)


def for_reading(column: pl.Series, separator: str = "") -> list[str]:
    """Cells for people to read. Fractions are rounded alike, so that their points line up.

    >>> for_reading(pl.Series([0.01234, 0.001, None])), for_reading(pl.Series([12345]), ",")
    (['0.0123', '0.0010', ''], ['12,345'])
    """
    if not column.dtype.is_numeric():
        return column.cast(str).fill_null("").to_list()
    spec = separator
    if column.dtype.is_float():
        largest = column.filter(column.is_finite()).abs().max()
        magnitude = math.floor(math.log10(largest)) if isinstance(largest, float) and largest else 0
        spec += f".{max(3, 2 - magnitude)}f" if -6 < magnitude < 9 else ".3e"
    return ["" if number is None else format(number, spec) for number in column.to_list()]


def save(path: str | Path, pieces: Iterable[str]) -> None:
    try:
        with Path(path).open("w", encoding="utf-8", newline="") as file:
            file.writelines(pieces)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _defused(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(_STARTS_A_FORMULA) & ~text.str.contains(_NUMBER)
    return pl.when(is_formula).then("'" + text).when(text != "").then(text).name.keep()
