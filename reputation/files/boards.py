"""From rows in a file's order to one log per board, in time order."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.events import limits
from reputation.events.types import Ranking, Unlisted, optional_fields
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
    entries = entries.with_columns(pl.col("time").max().over("ranking")).sort("ranking", "rank", "line")
    row, ranking, rank = (entries[name].to_numpy() for name in ("row", "ranking", "rank"))
    start = np.append(np.flatnonzero(np.diff(ranking, prepend=-1)), len(row))
    tier, first = np.cumsum(np.diff(rank, prepend=rank[0]) != 0), start[:-1]
    best = Table(columns=given).take(row[first]).with_columns(time=entries["time"].to_numpy()[first])
    item = Ids(rows.item.names, rows.item.number[row])
    return list(logs_of_lists(best, board, start, item, tier - tier[first].repeat(np.diff(start)), unlisted))


def logs_of_lists(
    rows: Table, board: str, start: Ints, item: Ids, rank: Ints, unlisted: Unlisted = "unseen"
) -> list[RankingLog]:
    """`rows` has one for each ranking, and `start` says where its entries of `item` and `rank` are."""
    columns = {
        "rater": rows.rater,
        "list": rows.columns.get("list") or Ids([""], np.zeros(len(rows), np.int32)),
        "time": rows.time,
        "below": np.full(len(rows), unlisted == "below"),
    }
    optional = {name: each for name, each in rows.optional.items() if name in optional_fields(Ranking)}
    boards = rows.columns.get("board")
    name = boards.names[0] if boards else board
    log = RankingLog.of_rows(name, Table(columns=columns | optional), start, item, rank)
    if boards and len(boards.names) > 1:
        return [log.part(name, own) for name, own in by_board(boards, rows.time)]
    return [log if (rows.time[1:] >= rows.time[:-1]).all() else log.take(in_time_order(rows.time))]


def _mark_rankings(entries: pl.DataFrame) -> pl.DataFrame:
    """Give each row the first row of its ranking.

    A rater's rows for one list are one ranking, even if each was saved at its own time. But where every
    time starts again from the same rank, the rater ranked anew, and each time has its own ranking.
    """
    whole = ["board", "rater", "list"]
    sitting = [*whole, "time"]
    entries = entries.with_columns(best=pl.col("rank").min().over(sitting), size=pl.len().over(sitting))
    anew = (pl.col("best").min() == pl.col("best").max()) & (pl.col("size").max() > 1)
    first = pl.col("row").min()
    return entries.with_columns(
        ranking=pl.when(anew.over(whole)).then(first.over(sitting)).otherwise(first.over(whole))
    )


def _check_rankings(entries: pl.DataFrame, ids: dict[str, Ids], origin: str) -> None:
    for row in (
        entries.filter(~pl.struct("ranking", "item").is_first_distinct()).head(1).iter_rows(named=True)
    ):
        rater, item = (quoted(ids[role].names[row[role]]) for role in ("rater", "item"))
        fix = "if they gave several rankings, name the column that tells them apart with --columns list=NAME"
        raise InputError(f"{origin} {row['line']}: {rater} ranks {item} more than once: {fix}")
    for first, length in entries["ranking"].value_counts(sort=True).head(1).iter_rows():
        if length > limits.LIST_LENGTH:
            problem = f"its ranking lists {length:,} items, and the limit is {limits.LIST_LENGTH:,}"
            raise InputError(f"{origin} {entries['line'][first]}: {problem}")
