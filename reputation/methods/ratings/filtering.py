"""Iterative filtering, which YZLM and dKVD share (Medo and Wakeling 2010, equations 5, 6 and 8).

Items are weighted means; a rater's weight falls as their variance about those means rises.
"""

from collections.abc import Callable

import numpy as np

from reputation.kernels.arrays import Floats, Ints
from reputation.kernels.compiled import in_place
from reputation.kernels.halves import Halves
from reputation.methods.fit import Fit
from reputation.model.snapshot import Ratings

MOST_ITERATIONS = 1000
THRESHOLD, LEAST_VARIANCE = 1e-4, 1e-8
"""As printed, for five stars. The safe defaults scale them to the board's width."""
FIVE_STARS_WIDTH = 4
PSEUDO_RATINGS = 5
"""Ratings at the pooled variance, given to every rater. Without them one rating can earn endless trust."""


def filter_iteratively(ratings: Ratings, paper: bool, weigh: Callable[[Floats, float], Floats]) -> Fit:
    """`weigh` turns the raters' variances, and the least that one may be, into their weights."""
    unit = 1.0 if paper else ratings.scale.width / FIVE_STARS_WIDTH
    pseudo, least = 0 if paper else PSEUDO_RATINGS, LEAST_VARIANCE * unit**2
    share = 1 / (ratings.rater_count + pseudo)
    score, notes = ratings.item_mean.copy(), []
    with Halves(ratings.rater, ratings.item, ratings.value) as halves:
        for _ in range(MOST_ITERATIONS):
            variance = halves.total(_add_squares, ratings.n_raters, score)
            pooled = float(variance.sum()) / len(ratings.value)
            variance += pseudo * pooled
            variance *= share
            weight = weigh(variance, least)
            if (
                _move_scores(halves.total(_add_weighted, (ratings.n_items, 2), weight), score)
                < THRESHOLD * unit
            ):
                break
        else:
            notes.append(f"did not converge in {MOST_ITERATIONS:,} iterations")
    typical = max(pooled, least)
    score = score.clip(ratings.scale.low, ratings.scale.high)
    return Fit(score, weight=weight, reputation=typical / (typical + variance), notes=notes)


@in_place
def _add_squares(rater: Ints, item: Ints, value: Floats, score: Floats, squares: Floats) -> None:
    for row in range(len(value)):  # Unsigned indices spare a check for negative ones.
        squares[np.uint32(rater[row])] += (value[row] - score[np.uint32(item[row])]) ** 2


@in_place
def _add_weighted(rater: Ints, item: Ints, value: Floats, weight: Floats, sums: Floats) -> None:
    for row in range(len(value)):
        trust, rated = weight[np.uint32(rater[row])], np.uint32(item[row])
        sums[rated, 0] += trust
        sums[rated, 1] += trust * value[row]


@in_place
def _move_scores(sums: Floats, score: Floats) -> float:
    """Set each score to its weighted mean, unless it has no weight, and return the RMS change."""
    change = 0.0
    for each in range(len(score)):
        if sums[each, 0] > 0:
            moved = sums[each, 1] / sums[each, 0]
            change += (moved - score[each]) ** 2
            score[each] = moved
    return float(np.sqrt(change / len(score)))
