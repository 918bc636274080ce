"""Logs and truths as the tables that `read_logs` and `read_truth` take back."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.events.types import DEFAULT_BOARD, Ranking
from reputation.model.logs import Log, RatingLog
from reputation.model.ranking_log import RankingLog
from reputation.model.snapshot import UNDATED


def log_table(log: Log) -> pl.DataFrame:
    """Columns that would say nothing are left out."""
    table = _ratings(log) if log.kind == "ratings" else _rankings(log)
    return _on_board(table.select(column for column in table if column.count()), log.board)


def truth_table(truth: Mapping[str, float], board: str) -> pl.DataFrame:
    return _on_board(pl.DataFrame({"item": list(truth), "value": list(truth.values())}), board)


def _ratings(log: RatingLog) -> pl.DataFrame:
    if np.isnan(log.value).any():
        raise InputError(f"board {log.board!r} has retractions, which CSV cannot hold")
    rater, item = pl.Series(log.raters).gather(log.rater), pl.Series(log.items).gather(log.item)
    time = _whole(pl.Series(log.time).replace(UNDATED, None))
    optional = {name: column.tolist() for name, column in log.optional.items()}
    columns = {"rater": rater, "item": item, "value": _whole(pl.Series(log.value)), "time": time}
    return pl.DataFrame(columns | optional)


def _rankings(log: RankingLog) -> pl.DataFrame:
    rows = [
        (event.rater, event.list, item, rank + 1)
        for event in log.events
        if type(event) is Ranking
        for item, rank in zip(*event.entries(), strict=True)
    ]
    return pl.DataFrame(rows, {"rater": str, "list": str, "item": str, "rank": int}, orient="row")


def _whole(numbers: pl.Series) -> pl.Series:
    return numbers.cast(pl.Int64) if (numbers == numbers.round()).all() else numbers


def _on_board(table: pl.DataFrame, board: str) -> pl.DataFrame:
    return table if board == DEFAULT_BOARD else table.select(pl.lit(board).alias("board"), pl.all())
