"""From rows in a file's order to one log per board, in time order."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.events import limits
from reputation.events.types import Order, Ranking, Unlisted
from reputation.files.cells.ids import Ids
from reputation.files.rows import Rows
from reputation.files.sheet import quoted
from reputation.kernels.arrays import Floats, Ints
from reputation.model.logs import Log, RankingLog, RatingLog


def in_time_order(time: Floats) -> Ints:
    """Equal times keep their order. Polars sorts several times faster than NumPy's stable sort."""
    return (
        pl.DataFrame({"time": time})
        .select(pl.arg_sort_by("time", maintain_order=True))
        .to_series()
        .to_numpy()
    )


def by_board(board: Ids, time: Floats) -> Iterator[tuple[str, Ints]]:
    """Each board's rows, in time order."""
    rows = in_time_order(time)
    rows = rows[np.argsort(board.number[rows], kind="stable")]
    return zip(board.names, np.split(rows, np.bincount(board.number).cumsum()[:-1]), strict=True)


def rating_logs(rows: Rows, board: str) -> list[Log]:
    rater, item = rows.ids["rater"], rows.ids["item"]
    boards = rows.ids.get("board")
    if boards and len(boards.names) > 1:
        return [
            rating_log(
                name,
                rater.take(own),
                item.take(own),
                rows.number[own],
                rows.time[own],
                rows.line[own],
                rows.origin,
            )
            for name, own in by_board(boards, rows.time)
        ]
    log = rating_log(
        boards.names[0] if boards else board, rater, item, rows.number, rows.time, rows.line, rows.origin
    )
    return [log if (rows.time[1:] >= rows.time[:-1]).all() else log[in_time_order(rows.time)]]


def rating_log(
    board: str, rater: Ids, item: Ids, value: Floats, time: Floats, line: Ints, origin: str
) -> RatingLog:
    return RatingLog(board, rater.names, item.names, rater.number, item.number, value, time, line, origin)


def ranking_logs(rows: Rows, board: str, unlisted: Unlisted) -> list[Log]:
    single = np.zeros(len(rows.line), np.int32)
    ids = {"board": Ids([board], single), "list": Ids([""], single)} | rows.ids
    entries = pl.DataFrame(
        {role: each.number for role, each in ids.items()}
        | {"rank": rows.number, "time": rows.time, "line": rows.line}
    )
    entries = _mark_rankings(entries)
    _check_rankings(entries, ids, rows.origin)
    logs = [RankingLog(name, []) for name in ids["board"].names]
    raters, lists, items = (ids[role].names for role in ("rater", "list", "item"))
    rankings = (
        entries.sort("rank", "line")
        .group_by("ranking")
        .agg(pl.col("board", "rater", "list").first(), pl.col("time").max(), "rank", "item")
    )
    for _, on, rater, list_id, time, ranks, listed in rankings.sort("time", "ranking").iter_rows():
        order = _order(ranks, [items[item] for item in listed])
        log = logs[on]
        log.events.append(
            Ranking(raters[rater], order, lists[list_id] or None, unlisted, board=log.board, time=time)
        )
    return list(logs)


def _mark_rankings(entries: pl.DataFrame) -> pl.DataFrame:
    """Give each row the first line of its ranking.

    A rater's rows for one list are one ranking, even if each was saved at its own time. But where every
    time starts again from the same rank, the rater ranked anew, and each time has its own ranking.
    """
    whole = ["board", "rater", "list"]
    sitting = [*whole, "time"]
    entries = entries.with_columns(best=pl.col("rank").min().over(sitting), size=pl.len().over(sitting))
    anew = (pl.col("best").min() == pl.col("best").max()) & (pl.col("size").max() > 1)
    first = pl.col("line").min()
    return entries.with_columns(
        ranking=pl.when(anew.over(whole)).then(first.over(sitting)).otherwise(first.over(whole))
    )


def _check_rankings(entries: pl.DataFrame, ids: dict[str, Ids], origin: str) -> None:
    for row in (
        entries.filter(~pl.struct("ranking", "item").is_first_distinct()).head(1).iter_rows(named=True)
    ):
        rater, item = (quoted(ids[role].names[row[role]]) for role in ("rater", "item"))
        fix = "if they gave several rankings, tell those apart with a column named list"
        raise InputError(f"{origin} {row['line']}: {rater} ranks {item} more than once: {fix}")
    for line, length in entries["ranking"].value_counts(sort=True).head(1).iter_rows():
        if length > limits.LIST_LENGTH:
            problem = f"its ranking lists {length:,} items, and the limit is {limits.LIST_LENGTH:,}"
            raise InputError(f"{origin} {line}: {problem}")


def _order(ranks: list[float], items: list[str]) -> Order:
    if len(set(ranks)) == len(ranks):
        return list(items)
    ties = ([item for _, item in tie] for _, tie in groupby(zip(ranks, items, strict=True), itemgetter(0)))
    return [list(tie) if len(tie) > 1 else tie[0] for tie in ties]
