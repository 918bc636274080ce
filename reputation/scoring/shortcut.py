"""The snapshot that a whole log of ratings leaves, without feeding it through the engine.

Only Mizzaro's update needs the ratings one by one. For the other methods, the engine's tables would
double the time and the memory that a large file takes. A test holds the two ways to the same result.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from reputation.kernels.arrays import Ints, extent, renumber
from reputation.model.criteria import merge_criteria
from reputation.model.logs import RatingLog
from reputation.model.scale import Scale
from reputation.model.snapshot import Ratings


def final_ratings(log: RatingLog, scale: Scale) -> tuple[Ratings, int]:
    """The ratings that count, keyed by their places in the log's lists, and how many were replaced."""
    columns = {name: each for name, each in log.columns.items() if name != "line"}
    log, replaced = _latest(replace(log, columns=columns), log.repeated)
    if "criterion" in log.columns:
        log = log.with_columns(pair=_first_of_pair(log))
    counts = ~np.isnan(log.value)
    log = log if counts.all() else log[counts]
    (rater_key, rater), (item_key, item) = _in_use(log.rater), _in_use(log.item)
    value, time = (np.require(column, float, ["C", "W"]) for column in (log.value, log.time))
    not_live = np.zeros(len(item_key))
    columns = log.columns | {"rater": rater, "item": item, "value": value, "time": time}
    pair, _ = columns.pop("pair", None), columns.pop("criterion", None)
    ratings = Ratings(rater_key, item_key, scale, not_live, not_live, columns=columns)
    return ratings if pair is None else merge_criteria(ratings, pair, log.criteria), replaced


def _first_of_pair(log: RatingLog) -> Ints:
    """For each row, the first with its rater and item."""
    _, first, pair = np.unique(log.pairs(), return_index=True, return_inverse=True)
    return first[pair]


def _latest(log: RatingLog, repeated: Ints) -> tuple[RatingLog, int]:
    """Each key's last row, in the place of its first. In time order, that is the one that `supersedes`."""
    if not len(repeated):
        return log, 0
    key = log.keys()
    rows = pl.Series(key).is_in(pl.Series(repeated).implode()).arg_true().to_numpy()
    rows = rows[np.argsort(key[rows], kind="stable")]
    follows = np.diff(key[rows], prepend=-1) == 0
    first, last = rows[~follows], rows[~np.roll(follows, -1)]
    source, kept = np.arange(len(log), dtype=np.uint32), np.ones(len(log), bool)
    source[first], kept[rows[follows]] = last, False
    rated = ~np.isnan(log.value[rows])
    return log.take(source[kept]), int(np.sum(follows & rated & np.roll(rated, 1)))


def _in_use(number: Ints) -> tuple[Ints, Ints]:
    """As `renumber`, which a file's numbers seldom need."""
    used = np.zeros(extent(number), bool)
    used[number] = True
    if used.all():
        return np.arange(len(used), dtype=np.int32), np.require(number, np.int32, ["C", "W"])
    return renumber(number)
