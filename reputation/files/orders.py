"""Whether a grid's numbers are ratings, where more is better, or ranks, where less is."""

import polars as pl

from reputation.files.sheet import Notify, Question
from reputation.model.table import Table


def check_not_ranks(rows: Table, name: str) -> None:
    if any(_are_orders(rows, role, "value") for role in ("rater", "item")):
        raise Question(
            f"{name}: its numbers are orders, such as 1, 2, 3, so they could be ranks",
            "give --rankings if 1 is first, or --no-rankings if more is better",
        )


def with_raters_ranking(rows: Table, name: str, notify: Notify) -> Table:
    """Nothing but the numbers may say which way round a grid of ranks is."""
    if _are_orders(rows, "rater", "rank") or not _are_orders(rows, "item", "rank"):
        return rows
    notify(f"{name}: took each row for a rater, since the rows are orders")
    return rows.with_columns(rater=rows.item, item=rows.rater)


def _are_orders(rows: Table, whose: str, measure: str) -> bool:
    """Most must run from 1 with no gap or tie. Some may tie, and a few people miscount."""
    cells = pl.DataFrame({"whose": rows.columns[whose].number, "number": rows.columns[measure]})
    number = pl.col("number")
    lists = cells.group_by("whose").agg(
        size=pl.len(),
        strict=(number == number.rank("ordinal")).all(),
        tied=pl.any_horizontal((number == number.rank(ties)).all() for ties in ("min", "dense", "average"))
        & (number.n_unique() > 1),
    )
    lists = lists.filter(pl.col("size") > 1)
    return 2 * lists["strict"].sum() >= len(lists) > 0 and 3 * lists["tied"].sum() >= 2 * len(lists)
