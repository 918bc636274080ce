"""A board's latest scores, as the tables that scoring a file gives."""

import polars as pl

from reputation.scoring.tables import best_first, item_table, rater_table
from state.scoreboard.layout import Subject
from state.scoreboard.read import Reader, Rows, read
from state.store import Store


def table_of(board: str, subject: Subject, rows: Rows) -> pl.DataFrame:
    return (item_table if subject == "item" else rater_table)(board, *rows)


async def read_table(store: Store, board: str, subject: Subject) -> pl.DataFrame:
    """Every row, best first."""
    return table_of(board, subject, await read(store, board, lambda reader: reader.everything(subject)))


async def read_top(
    store: Store, board: str, subject: Subject, size: int, by: str | None = None
) -> pl.DataFrame:
    """The best few by a column: by default, the score or the reputation."""
    column = by or ("score" if subject == "item" else "reputation")

    async def page(reader: Reader) -> pl.DataFrame:
        return table_of(board, subject, await reader.page(subject, column, 0, size))

    return best_first(await read(store, board, page), column, subject)
