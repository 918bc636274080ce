"""From rows in a file's order to one log per board, in time order."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.events import limits
from reputation.events.types import Ranking, Unlisted, make_event, order_of
from reputation.files.sheet import quoted
from reputation.kernels.arrays import Floats, Ints
from reputation.model.logs import Log, RatingLog
from reputation.model.ranking_log import RankingLog
from reputation.model.table import Ids, Table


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


def rating_logs(rows: Table, board: str, origin: str) -> list[Log]:
    boards = rows.columns.get("board")
    if boards and len(boards.names) > 1:
        return [RatingLog.of(name, rows.take(own), origin) for name, own in by_board(boards, rows.time)]
    log = RatingLog.of(boards.names[0] if boards else board, rows, origin)
    return [log if (rows.time[1:] >= rows.time[:-1]).all() else log[in_time_order(rows.time)]]


def ranking_logs(rows: Table, board: str, unlisted: Unlisted, origin: str) -> list[Log]:
    """A ranking takes its optional fields from the row of its best item."""
    single = np.zeros(len(rows), np.int32)
    given = {"board": Ids([board], single), "list": Ids([""], single)} | rows.columns
    ids = {role: given[role] for role in ("board", "rater", "list", "item")}
    numbers = {role: each.number for role, each in ids.items()}
    entries = pl.DataFrame(numbers | {name: given[name] for name in ("rank", "time", "line")})
    entries = _mark_rankings(entries.with_row_index("row"))
    _check_rankings(entries, ids, origin)
    logs = [RankingLog(name, []) for name in ids["board"].names]
    raters, lists, items = (ids[role].names for role in ("rater", "list", "item"))
    rankings = (
        entries.sort("rank", "line")
        .group_by("ranking")
        .agg(pl.col("row", "board", "rater", "list").first(), pl.col("time").max(), "rank", "item")
    )
    optional = rows.optional
    for _, row, on, rater, list_id, time, ranks, listed in rankings.sort("time", "ranking").iter_rows():
        log, order = logs[on], order_of([items[item] for item in listed], ranks)
        fields = {"rater": raters[rater], "list": lists[list_id] or None, "board": log.board, "time": time}
        offered = {name: column.item(row) for name, column in optional.items()}
        log.events.append(make_event(Ranking, offered, order=order, unlisted=unlisted, **fields))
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
