"""The default score: an average that holds back where evidence is thin."""

import numpy as np

from reputation.definition import Definition
from reputation.methods.fit import Fit
from reputation.snapshot import Ratings

Z_90 = 1.6448536269514722


def fit(ratings: Ratings, definition: Definition, memory: None = None) -> Fit:
    scale, item, count = ratings.scale, ratings.item, ratings.item_count
    value = (ratings.value - scale.low) / scale.width
    mean, centre = np.bincount(item, value) / count, value.mean()
    residual = value - mean[item]
    within = (np.sum(residual**2) + 0.1) / (len(value) - ratings.n_items + 1)
    spread = np.sum(count * (mean - centre) ** 2) - (ratings.n_items - 1) * within
    between = (max(spread, 0) + 0.05) / (len(value) - np.sum(count**2.0) / len(value) + 1)
    strength = within / between
    score = (count * mean + strength * centre) / (count + strength)
    margin = Z_90 * np.sqrt(within / (count + strength))
    estimate, low, high = (
        (scale.low + scale.width * x).clip(scale.low, scale.high)
        for x in (score, score - margin, score + margin)
    )
    variance = (np.bincount(ratings.rater, residual**2) + 5 * within) / (ratings.rater_count + 5)
    return Fit(
        estimate,
        low=low,
        high=high,
        reputation=within / (within + variance),
        bias=scale.width * np.bincount(ratings.rater, residual) / (ratings.rater_count + 5),
        noise=scale.width * np.sqrt(variance),
        flags=np.zeros(ratings.n_raters, np.int64),
        group=np.zeros(ratings.n_raters, np.int64),
        influence=1 / count[item],
    )
