"""Each item's score on each criterion."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reputation.kernels.arrays import Floats, Ints, renumber
from reputation.methods.fit import Fit
from reputation.methods.statistics import Z_90, pooled_variance
from reputation.model.snapshot import Ratings

LEAST_INTERACTION = 0.1
"""Of the variance between an item's criteria, this share is always believed to be the item's own."""


class CriterionScores(NamedTuple):
    """A row for each item and criterion that has a rating, in order of item and then of criterion."""

    names: list[str]
    criterion: Ints
    item: Ints
    columns: dict[str, NDArray[Any]]
    """`rank, count, score, low, high, mean`. The ranks are within each criterion."""


def score_criteria(votes: Ratings, fit: Fit) -> CriterionScores:
    """From levelled votes. If the fit has no intervals, a score is the mean with the fit's weights."""
    ratings, names = votes.unmerged, votes.unmerged.criterion.names
    cells, cell = renumber(ratings.item.astype(np.int64) * len(names) + ratings.criterion.number)
    item, criterion = np.empty((2, len(cells)), np.int32)
    item[cell], criterion[cell] = ratings.item, ratings.criterion.number
    weight, count = fit.unmerged_weights(votes), np.bincount(cell)
    if fit.low is None or fit.high is None:
        score, (low, high) = _means(cell, ratings.value, weight), np.full((2, len(cells)), np.nan)
    else:
        departure, doubt = _departures(ratings, fit, weight, cell, item)
        overall, scale = fit.estimate[item], votes.scale
        score = overall + scale.width * _means(cell, ratings.ease, weight) + departure
        below, above = (np.hypot(end[item] - overall, Z_90 * doubt) for end in (fit.low, fit.high))
        score, low, high = np.clip([score, score - below, score + above], scale.low, scale.high)
    mean = np.bincount(cell, ratings.value) / count
    columns = {
        "rank": _ranks(criterion, score),
        "count": count,
        "score": score,
        "low": low,
        "high": high,
        "mean": mean,
    }
    return CriterionScores(names, criterion, item, columns)


def _departures(ratings: Ratings, fit: Fit, weight: Floats, cell: Ints, item: Ints) -> tuple[Floats, Floats]:
    """How much better an item does on a criterion than its score and the criterion's ease would have it.

    That is drawn towards 0 as far as it may be its raters' noise. With it comes its standard error.
    """
    width, bias = ratings.scale.width, 0 if fit.bias is None else fit.bias[ratings.rater]
    level = (ratings.value - bias) / width - ratings.ease
    mean, evidence = _means(cell, level, weight), np.bincount(cell, weight)
    departure = mean - _means(ratings.item, level, weight)[item]
    seen = pooled_variance(departure * np.sqrt(evidence.clip(max=1)), ratings.n_items)
    freedom = len(level) - len(mean)
    # Where each has one rater, nothing tells noise from a true departure, and they get half each.
    noise = (freedom * pooled_variance((level - mean[cell]) * np.sqrt(weight), len(mean)) + seen / 2) / (
        freedom + 1
    )
    interaction = max(seen - noise * np.mean(1 / evidence.clip(min=1)), LEAST_INTERACTION * seen)
    believed = interaction / (interaction + noise / evidence)
    return width * believed * departure, width * np.sqrt(interaction * (1 - believed))


def _ranks(criterion: Ints, score: Floats) -> Ints:
    """Scores that differ only by rounding share a rank."""
    cells = pl.DataFrame({"criterion": criterion, "score": score})
    rank = pl.col("score").round_sig_figs(12).rank("min", descending=True).over("criterion")
    return cells.select(rank.cast(pl.Int32)).to_series().to_numpy()


def _means(group: Ints, values: Floats, weight: Floats) -> Floats:
    means: Floats = np.bincount(group, weight * values) / np.bincount(group, weight)
    return means
