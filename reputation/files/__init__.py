"""Logs as people have them, read into the form that the engine takes."""

from pathlib import Path

import numpy as np
import polars as pl

from reputation.events.types import DEFAULT_BOARD, Ranking, Unlisted
from reputation.files.scales import check_scale, infer_scale
from reputation.logs import Log, RankingLog, RatingLog
from reputation.snapshot import UNDATED

__all__ = ["check_scale", "infer_scale", "read_logs"]


def read_logs(
    source: str | Path,
    *,
    board: str | None = None,
    columns: str | None = None,
    grid: bool = False,
    unlisted: Unlisted = "unseen",
) -> list[Log]:
    """One log per board, in time order. `board` names the board of rows that have none."""
    frame = pl.read_csv(source, infer_schema=False).with_row_index("line", 2)
    for name, default in {"board": board or DEFAULT_BOARD, "time": UNDATED, "list": None}.items():
        if name not in frame.columns:
            frame = frame.with_columns(pl.lit(default).alias(name))
    frame = frame.with_columns(pl.col("^(time|value|rank)$").cast(float)).sort("time", maintain_order=True)
    logs: list[Log] = []
    for (name,), rows in frame.group_by("board", maintain_order=True):
        if "rank" in rows.columns:
            ties = (
                rows.sort("rank").group_by("rater", "list", "rank", maintain_order=True).agg("item", "time")
            )
            lists = ties.group_by("rater", "list", maintain_order=True).agg(
                "item", pl.col("time").list.max().max()
            )
            events = [Ranking(r, o, k, unlisted, board=name, time=t) for r, k, o, t in lists.iter_rows()]
            logs.append(RankingLog(name, list(events)))
            continue
        (raters, rater), (items, item) = (
            np.unique(rows[role].to_numpy().astype(str), return_inverse=True) for role in ("rater", "item")
        )
        value, time, line = (rows[role].to_numpy() for role in ("value", "time", "line"))
        logs.append(
            RatingLog(
                name, raters.tolist(), items.tolist(), rater, item, value, time, line, f"{source}, line"
            )
        )
    return logs
