"""The snapshot that a whole log of rankings leaves, without feeding it through the engine.

The engine takes rankings one by one, which is most of a large file's time. A test holds the two ways to the
same result.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Ints, pick, renumber
from reputation.model.ranking_log import RankingLog
from reputation.model.snapshot import Rankings


class FinalRankings(NamedTuple):
    snapshot: Rankings
    item_ids: Sequence[str]
    rater_ids: Sequence[str]
    replaced: int


def final_rankings(log: RankingLog) -> FinalRankings:
    kept, replaced = _standing(log)
    item_ids, item = _as_enrolled(log.items, log.item, kept.item)
    rater_ids, rater = _as_enrolled(log.raters, log.rater, kept.rater)
    keys = np.arange(len(rater_ids), dtype=np.int32), np.arange(len(item_ids), dtype=np.int32)
    time = np.require(kept.time, float, ["C", "W"])
    snapshot = Rankings(*keys, rater, kept.below, time, kept.start, item, kept.rank, optional=kept.optional)
    return FinalRankings(snapshot, item_ids, rater_ids, replaced)


def _standing(log: RankingLog) -> tuple[RankingLog, int]:
    """Each list's last row in the place of its first, unless it retracts; and how many were replaced."""
    key, listed = log.list.astype(np.int64) * len(log.raters) + log.rater, np.diff(log.start) > 0
    if listed.all() and (key[1:] > key[:-1]).all():
        return log, 0
    rows = np.argsort(key, kind="stable")
    follows = np.diff(key[rows], prepend=-1) == 0
    first, last = rows[~follows], rows[~np.roll(follows, -1)]
    last = last[np.argsort(first)]
    return log.take(last[listed[last]]), int(np.sum(follows & listed[rows] & np.roll(listed[rows], 1)))


def _as_enrolled(names: Sequence[str], history: Ints, number: Ints) -> tuple[Sequence[str], Ints]:
    """Number the ids that remain as the engine does, in the order that they first came."""
    first = np.full(len(names), len(history))
    np.minimum.at(first, history, np.arange(len(history)))
    arrivals, place = renumber(first[number])
    used = history[arrivals]
    return names if np.array_equal(used, np.arange(len(names))) else pick(names, used), place
