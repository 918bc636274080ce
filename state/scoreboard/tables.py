"""A board's latest scores, as the tables that scoring a file gives."""

import polars as pl

from reputation.results import item_table, rater_table
from state.scoreboard.layout import Subject
from state.scoreboard.read import Reader, read
from state.store import Store


async def read_table(store: Store, board: str, subject: Subject) -> pl.DataFrame:
    """Every row, best first."""
    rows = await read(store, board, lambda reader: reader.everything(subject))
    return (item_table if subject == "item" else rater_table)(board, *rows)


async def read_top(
    store: Store, board: str, subject: Subject, size: int, by: str | None = None
) -> pl.DataFrame:
    """The best few by a column: by default, the score or the reputation."""
    column = by or ("score" if subject == "item" else "reputation")

    async def page(reader: Reader) -> pl.DataFrame:
        rows = await reader.page(subject, column, 0, size)
        return (item_table if subject == "item" else rater_table)(board, *rows)

    return (await read(store, board, page)).sort(column, subject, descending=[True, False])
