"""Tables as CSV that a spreadsheet can open safely."""

import polars as pl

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


def _defused(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(_STARTS_A_FORMULA) & ~text.str.contains(_NUMBER)
    return pl.when(is_formula).then("'" + text).when(text != "").then(text).name.keep()
