"""A pass's columns as the tables that users see, whether they come from a file or from the stream."""

from collections.abc import Sequence

import polars as pl

from reputation.methods.fit import flag_names
from reputation.passes import Columns


def item_table(board: str, ids: Sequence[str], columns: Columns) -> pl.DataFrame:
    """Best first."""
    return _table(board, "item", ids, columns).sort("score", "item", descending=[True, False])


def rater_table(board: str, ids: Sequence[str], columns: Columns) -> pl.DataFrame:
    """Best first. `flags` are separated by spaces, and `group` is null for a rater who is in none."""
    table = _table(board, "rater", ids, columns)
    names = {bits: " ".join(flag_names(bits)) for bits in table["flags"].unique()}
    table = table.with_columns(pl.col("flags").replace_strict(names, return_dtype=pl.String).cast(pl.String))
    if "group" in columns:
        table = table.with_columns(pl.col("group").replace(0, None))
    return table.sort("reputation", "rater", descending=[True, False])


def _table(board: str, kind: str, ids: Sequence[str], columns: Columns) -> pl.DataFrame:
    named = {"board": pl.repeat(board, len(ids), eager=True), kind: pl.Series(ids, dtype=pl.String)}
    return pl.DataFrame(named | columns, nan_to_null=True)
