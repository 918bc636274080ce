"""Whether a grid's numbers are ratings, where more is better, or ranks, where less is."""

import polars as pl

from reputation.files.sheet import Notify, Question
from reputation.model.table import Table


def could_be_ranks(rows: Table) -> bool:
    return any(_are_orders(rows, role, "value") for role in ("rater", "item"))


def check_no_zeros_for_unranked(rows: Table, name: str) -> None:
    """One 0 in each ranking is its first place. Several are more likely the items that were left out."""
    whose = {name: rows.columns[name].number for name in ("board", "rater") if name in rows.columns}
    if "list" not in rows.columns and pl.DataFrame(whose).filter(rows.rank == 0).is_duplicated().any():
        raise Question(
            f"{name}: a rank of 0 could be first, or no rank",
            "give --values 0= if it is none, or --values 0=0 if it is first",
        )


def with_raters_ranking(rows: Table, name: str, notify: Notify) -> Table:
    """Nothing but the numbers may say which way round a grid of ranks is."""
    if _are_orders(rows, "rater", "rank") or not _are_orders(rows, "item", "rank"):
        return rows
    notify(f"{name}: took each row for a rater, since the rows are orders")
    return rows.with_columns(rater=rows.item, item=rows.rater)


def _are_orders(rows: Table, whose: str, measure: str) -> bool:
    """Most must run from 1 with no gap or tie. Some may tie, a few people miscount, and 0 may be anything."""
    cells = pl.DataFrame({"whose": rows.columns[whose].number, "number": rows.columns[measure]})
    number = pl.col("number")
    lists = (
        cells.filter(number != 0)
        .group_by("whose")
        .agg(
            size=pl.len(),
            strict=(number == number.rank("ordinal")).all(),
            tied=pl.any_horizontal(
                (number == number.rank(ties)).all() for ties in ("min", "dense", "average")
            )
            & (number.n_unique() > 1),
        )
    )
    lists = lists.filter(pl.col("size") > 1)
    return 2 * lists["strict"].sum() >= len(lists) > 0 and 3 * lists["tied"].sum() >= 2 * len(lists)
