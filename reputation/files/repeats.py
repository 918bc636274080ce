"""Rows that give one rater's rating of one item again: a change of mind, or a further rating."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from reputation.errors import InputError
from reputation.files.layout import CRITERION_JOINT, Layout
from reputation.files.roles import columns_option
from reputation.files.sheet import LINE, Question, Sheet, quoted
from reputation.kernels.arrays import Ints
from reputation.model.logs import Log, RatingLog
from reputation.model.ranking_log import RankingLog
from reputation.model.table import Ids

MOST_REPLACED = 0.1
"""Of a file's rows. Any more are unlikely to be changes of mind."""
KEYS_SAMPLED = 5000


def keep_repeats(log: Log) -> Log:
    """Each repetition gets a criterion, or a list: "1", "2" and so on, or "idea", "idea / 2"."""
    if _has_retractions(log):
        raise InputError(
            f"board {log.board!r} has retractions, so its repeats are changes: leave out --repeats"
        )
    if log.kind == "ratings":
        return log.with_columns(criterion=_numbered(log.keys(), log.criteria).to_numpy())
    lists = Ids.of(_numbered(_ranking_keys(log), Ids(list(log.lists), log.list)).to_list())
    return replace(log, lists=lists.names).with_columns(list=lists.number)


def check_repeats(logs: Sequence[Log], layout: Layout, read_again: Callable[[], Sheet]) -> None:
    """Asks before dropping many rows."""
    replaced, size = sum(map(_replaced, logs)), sum(map(len, logs))
    if replaced <= MOST_REPLACED * size:
        return
    sheet, worst, counting = read_again(), max(logs, key=_replaced), []
    problem = f"{sheet.name}: {replaced:,} of its {size:,} {worst.kind} would be replaced by another"
    if worst.kind == "rankings":
        problem += " with the same rater" + " and list" * ("list" in layout.roles)
    else:
        problem += " with the same rater" + (
            ", item and criterion" if "criterion" in layout.roles else " and item"
        )
        if (place := _telling_column(worst, sheet, layout, MOST_REPLACED * size / replaced)) is not None:
            problem += f", though they differ in {quoted(sheet.column_name(place))}"
            if place not in layout.used and (not layout.spread or layout.spread.named == "criterion"):
                counting.append(columns_option(sheet, "criterion", *layout.criteria, place))
    counting += ["--repeats all"] * (not any(map(_has_retractions, logs)))
    advice = f"count them all with {' or '.join(counting)}, or only" if counting else "count"
    raise Question(problem, f"{advice} the latest with --repeats latest")


def _telling_column(log: RatingLog, sheet: Sheet, layout: Layout, tolerated: float) -> int | None:
    """Of the columns that tell nearly all repeats apart, the one with the fewest values: not a row's id."""
    key = log.keys()
    chosen, time = np.isin(key, np.unique(log.repeated)[:KEYS_SAMPLED]), layout.places.get("time")
    keys = pl.DataFrame({"key": key[chosen], LINE: log.line[chosen]})
    rows = pl.concat(batch.join(keys, LINE) for batch in sheet.batches)
    most_left, found = tolerated * (len(rows) - rows["key"].n_unique()), []
    for place in set(range(sheet.width)) - (layout.used - {time}):
        cells = rows[str(place)]
        if not cells.dtype.is_nested() and len(rows) - rows.n_unique(["key", cells.name]) <= most_left:
            found.append((place == time, cells.n_unique(), place))
    return min(found)[-1] if found else None


def _numbered(key: Ints, names: Ids) -> pl.Series:
    rows = pl.DataFrame({"key": key, "name": pl.Series(names.names).gather(names.number)})
    name, nth = pl.col("name"), pl.col("key").cum_count().over("key")
    further = pl.when(nth > 1).then(name + CRITERION_JOINT + nth.cast(pl.String)).otherwise(name)
    return rows.select(pl.when(name == "").then(nth.cast(pl.String)).otherwise(further)).to_series()


def _ranking_keys(log: RankingLog) -> Ints:
    key: Ints = log.rater.astype(np.int64) * len(log.lists) + log.list
    return key


def _replaced(log: Log) -> int:
    """Whatever is retracted at some time is expected to change."""
    if log.kind == "rankings":
        return len(log) - len(np.unique(_ranking_keys(log)))
    retracted = log.keys()[np.isnan(log.value)] if _has_retractions(log) else []
    return int(np.count_nonzero(~np.isin(log.repeated, retracted)))


def _has_retractions(log: Log) -> bool:
    return log.kind == "ratings" and bool(np.isnan(log.value).any())
