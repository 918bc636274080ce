"""Borda on ratings: each rater's values order their items, and only that order counts."""

import numpy as np

from reputation.arrays import Ints
from reputation.compiled import in_place
from reputation.definition import Definition
from reputation.methods.fit import Fit
from reputation.methods.positions import mean_position
from reputation.snapshot import Rankings, Ratings


def fit(ratings: Ratings, definition: Definition, memory: None = None) -> Fit:
    position = mean_position(_as_rankings(ratings))
    return Fit(position, score=ratings.scale.low + position * ratings.scale.width)


def _as_rankings(ratings: Ratings) -> Rankings:
    best_first, rank = _rank_values(ratings)
    start = np.concatenate([[0], np.cumsum(ratings.rater_count)])
    listed_item, listed_rank = np.empty_like(ratings.item), np.empty_like(rank)
    _deal(best_first, ratings.rater, ratings.item, rank, start.copy(), listed_item, listed_rank)
    raters, below = np.arange(ratings.n_raters, dtype=np.int32), np.zeros(ratings.n_raters, bool)
    return Rankings(ratings.rater_key, ratings.item_key, raters, below, start, listed_item, listed_rank)


def _rank_values(ratings: Ratings) -> tuple[Ints, Ints]:
    """The ratings from highest to lowest, and each one's rank among the values."""
    scale = ratings.scale
    if scale.step and scale.width / scale.step < 255:  # NumPy sorts bytes in linear time.
        steps_down = np.rint((scale.high - ratings.value) / scale.step).astype(np.uint8)
        return np.argsort(steps_down, kind="stable"), steps_down.astype(np.int32)
    best_first = np.argsort(-ratings.value)
    rank = np.zeros(len(best_first), np.int32)
    rank[best_first[1:]] = np.cumsum(np.diff(ratings.value[best_first]) < 0)
    return best_first, rank


@in_place
def _deal(order: Ints, rater: Ints, item: Ints, rank: Ints, free: Ints, to_item: Ints, to_rank: Ints) -> None:
    """Deal the ratings out to their raters' lists, keeping their order."""
    for row in order:
        entry = free[rater[row]]
        free[rater[row]] += 1
        to_item[entry], to_rank[entry] = item[row], rank[row]
