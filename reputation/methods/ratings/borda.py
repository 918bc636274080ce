"""Borda on ratings: each rater's values order their items, and only that order counts."""

import math

import numpy as np

from reputation.kernels.arrays import Floats, Ints
from reputation.kernels.compiled import in_place
from reputation.kernels.halves import Halves
from reputation.methods.fit import Fit
from reputation.methods.positions import mean_position, position, with_pseudo_vote
from reputation.model.definition import Definition
from reputation.model.snapshot import UNDATED, Rankings, Ratings

CELLS_PER_RATING = 4
"""The largest table of raters by steps that is still quicker than sorting."""


def fit(ratings: Ratings, definition: Definition) -> Fit:
    scale = ratings.scale
    levels = round(scale.width / scale.step) + 1 if scale.step else math.inf
    if levels * ratings.n_raters <= CELLS_PER_RATING * len(ratings.value):
        mean = _by_counting(ratings, int(levels))
    else:
        mean = mean_position(_as_rankings(ratings))
    return Fit(mean, score=scale.low + mean * scale.width)


def _by_counting(ratings: Ratings, levels: int) -> Floats:
    """On a scale of few steps nothing needs sorting: positions follow from how often a rater gives each."""
    low, per_step = float(ratings.scale.low), (levels - 1) / ratings.scale.width
    with Halves(ratings.rater, ratings.item, ratings.value) as halves:
        table = halves.total(_count_levels, (ratings.n_raters, levels), low, per_step)
        _counts_to_positions(table)
        points, votes = halves.total(_add_positions, (ratings.n_items, 2), low, per_step, table).T
    return with_pseudo_vote(points, votes)


@in_place
def _count_levels(rater: Ints, item: Ints, value: Floats, low: float, per_step: float, table: Floats) -> None:
    for row in range(len(value)):
        table[np.uint32(rater[row]), np.uint32((value[row] - low) * per_step + 0.5)] += 1


@in_place
def _counts_to_positions(table: Floats) -> None:
    """The positions of a rater with one rating come out as 0 / 0."""
    for rater in range(len(table)):
        lower, compared = 0, 0
        for level in range(table.shape[1]):
            compared += int(table[rater, level])
        for level in range(table.shape[1]):
            tied = int(table[rater, level])
            table[rater, level] = position(lower, tied, compared)
            lower += tied


@in_place
def _add_positions(
    rater: Ints, item: Ints, value: Floats, low: float, per_step: float, table: Floats, tally: Floats
) -> None:
    for row in range(len(value)):
        points = table[np.uint32(rater[row]), np.uint32((value[row] - low) * per_step + 0.5)]
        votes = not math.isnan(points)
        tally[np.uint32(item[row]), 0] += points if votes else 0.0
        tally[np.uint32(item[row]), 1] += votes


def _as_rankings(ratings: Ratings) -> Rankings:
    best_first, rank = _rank_values(ratings)
    start = np.concatenate([[0], np.cumsum(ratings.rater_count)])
    listed_item, listed_rank = np.empty_like(ratings.item), np.empty_like(rank)
    _deal(best_first, ratings.rater, ratings.item, rank, start.copy(), listed_item, listed_rank)
    raters, below = np.arange(ratings.n_raters, dtype=np.int32), np.zeros(ratings.n_raters, bool)
    return Rankings(
        ratings.rater_key,
        ratings.item_key,
        raters,
        below,
        np.full(len(raters), UNDATED),
        start,
        listed_item,
        listed_rank,
    )


def _rank_values(ratings: Ratings) -> tuple[Ints, Ints]:
    """The ratings from highest to lowest, and each one's rank among the values."""
    step = ratings.scale.step
    value = np.rint((ratings.value - ratings.scale.low) / step) if step else ratings.value
    best_first = np.argsort(-value)
    rank = np.zeros(len(best_first), np.int32)
    rank[best_first[1:]] = np.cumsum(np.diff(value[best_first]) < 0)
    return best_first, rank


@in_place
def _deal(order: Ints, rater: Ints, item: Ints, rank: Ints, free: Ints, to_item: Ints, to_rank: Ints) -> None:
    """Deal the ratings out to their raters' lists, keeping their order."""
    for row in order:
        entry = free[rater[row]]
        free[rater[row]] += 1
        to_item[entry], to_rank[entry] = item[row], rank[row]
