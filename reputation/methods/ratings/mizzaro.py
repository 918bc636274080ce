"""Mizzaro's scores. The engine updates the items with every rating; raters' scores follow from them."""

import numpy as np

from reputation.engine.mizzaro import agreement
from reputation.kernels.arrays import Floats, Ints
from reputation.kernels.compiled import compiled
from reputation.methods.fit import Fit
from reputation.model.definition import Definition
from reputation.model.snapshot import Ratings


def fit(ratings: Ratings, definition: Definition) -> Fit:
    sums = np.zeros((ratings.n_raters, 2))
    items = ratings.live_score, ratings.steadiness
    _sum_raters(ratings.rater, ratings.item, ratings.value, *items, float(ratings.scale.width), sums)
    score = sums[:, 1] / sums[:, 0]
    return Fit(ratings.live_score, weight=score, reputation=score)


@compiled
def _sum_raters(
    rater: Ints, item: Ints, value: Floats, score: Floats, steadiness: Floats, width: float, sums: Floats
) -> None:
    for row, rated in enumerate(item):
        sums[rater[row], 0] += steadiness[rated]
        sums[rater[row], 1] += steadiness[rated] * agreement(value[row], score[rated], width)
