"""Allows for the criteria that a vote was cast on: how hard they are, and how many.

    rating = item + ease of the criterion + noise

Only the gaps between one item's criteria tell of their ease, so a criterion that happened to be put to the
best items does not seem an easy one.
"""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.methods.constants import (
    EASE_ROUNDS,
    FINEST_STEP,
    IMAGINED_CRITERION_VARIANCE,
    IMAGINED_VOTES,
    LEAST_OWN_VIEW,
)
from reputation.methods.statistics import pooled_variance
from reputation.model.scale import NARROWEST, Scale
from reputation.model.snapshot import Ratings


class Cells(NamedTuple):
    """A row for each item and a column for each criterion."""

    ratings: csr_array
    total: csr_array
    """Of the levels, each raised by 1 so that no cell is 0 and both arrays have the same cells."""

    @classmethod
    def of(cls, item: Ints, criterion: Ints, level: Floats) -> Self:
        return cls(*(csr_array((each, (item, criterion))) for each in (np.ones(len(level)), level + 1)))

    @property
    def squares(self) -> float:
        """Of the cells' means, one for each rating."""
        return float(np.sum(self.total.data**2 / self.ratings.data))


def level_criteria(votes: Ratings) -> Ratings:
    """The votes as if all had been cast on criteria of the usual ease.

    They gain the columns `completeness`, `ease` and `scatter`, in levels. Their ratings gain `ease` too.
    """
    ratings, scale = votes.unmerged, votes.scale
    level = (ratings.value - scale.low) / scale.width
    cells = Cells.of(ratings.item, ratings.criterion.number, level)
    ease = criterion_ease(cells)[ratings.criterion.number]
    ease -= ease.mean()
    count = np.bincount(ratings.vote)
    mean_ease = np.bincount(ratings.vote, ease) / count
    columns = {
        "value": (votes.value - scale.width * mean_ease).clip(scale.low, scale.high),
        "ease": mean_ease,
        "scatter": _scatter(cells, ratings.vote, count, level, ease) / count,
        "completeness": _completeness(votes.item, ratings.vote, count, level - ease),
    }
    by_criterion = ratings.with_columns(ease=ease)
    finer = _finer(scale, float(count.mean()))
    return replace(votes, scale=finer, columns=votes.columns | columns, by_criterion=by_criterion)


def criterion_ease(cells: Cells) -> Floats:
    """By ridge regression, with the ridge learned from the board (MacKay 1992).

    A criterion that only one item was rated on is left at 0: its ease cannot be told from that item's merit.
    """
    shared, ease = np.flatnonzero(np.bincount(cells.ratings.indices) > 1), np.zeros(cells.total.shape[1])
    count, total = cells = Cells(*(each[:, shared] for each in cells))
    per_item, per_criterion = np.maximum(count.sum(1), 1), count.sum(0)
    information = per_criterion - count.power(2).T @ (1 / per_item)
    pull = total.sum(0) - count.T @ (total.sum(1) / per_item)
    spread = cells.squares - np.sum(total.sum(1) ** 2 / per_item)
    freedom, ridge = count.nnz - np.count_nonzero(count.sum(1)), 1.0

    def normal_equations(guess: Floats) -> Floats:
        left: Floats = (per_criterion + ridge) * guess - count.T @ (count @ guess / per_item)
        return left

    for _ in range(EASE_ROUNDS if freedom else 0):
        equations = LinearOperator((len(shared),) * 2, normal_equations, dtype=float)
        found, _ = cg(equations, pull, rtol=1e-10, maxiter=200, M=diags_array(1 / (per_criterion + ridge)))
        learned = np.sum(information / (information + ridge))
        left_over = max(spread - found @ pull - ridge * found @ found, 0)
        noise = (left_over + IMAGINED_CRITERION_VARIANCE) / (max(freedom - learned, 0) + 1)
        ease[shared], ridge = found, noise * (learned + 1) / (found @ found + IMAGINED_CRITERION_VARIANCE)
    return ease


def _completeness(item: Ints, vote: Ints, count: Ints, level: Floats) -> Singles:
    """Each vote's precision beside that of most items' fullest vote, and never more than that."""
    own_view, scatter = vote_variances(item, vote, count, level)
    precision: Floats = 1 / (own_view + scatter / count)
    return precision.clip(max=1).astype(np.float32)


def vote_variances(item: Ints, vote: Ints, count: Ints, level: Floats) -> tuple[float, float]:
    """Of a rater's own view of an item, and of a rating about it, as shares of most items' fullest vote's.

    More criteria average out the scatter among a rater's ratings of an item, but not the rater's own view.
    """
    mean = np.bincount(vote, level) / count
    within = pooled_variance(level - mean[vote], len(count))
    between = pooled_variance(mean - (np.bincount(item, mean) / np.bincount(item))[item], item.max() + 1)
    least, overlap = LEAST_OWN_VIEW * within, len(count) - item.max() - 1
    own_view = least + max(between - within * np.mean(1 / count) - least, 0) * overlap / (
        overlap + IMAGINED_VOTES
    )
    np.maximum.at(fullest := np.zeros(item.max() + 1), item, count)
    usual = np.quantile(fullest, 0.5, method="lower")
    return own_view / (own_view + within / usual), within / (own_view + within / usual)


def _scatter(cells: Cells, vote: Ints, count: Ints, level: Floats, ease: Floats) -> float:
    """The variance of a rating that neither its rater's view of the item nor the item's strengths explain."""
    levelled = level - ease
    in_votes = np.sum(levelled**2) - np.sum(np.bincount(vote, levelled) ** 2 / count)
    in_votes /= max(len(level) - len(count), 1)
    in_cells = np.sum((level + 1) ** 2) - cells.squares
    return float(np.clip((in_cells + in_votes) / (len(level) - cells.total.nnz + 1), 0, max(in_votes, 0)))


def _finer(scale: Scale, ratings_per_vote: float) -> Scale:
    """The mean of several ratings falls between the steps."""
    if scale.step is None:
        return scale
    step = scale.width / round(scale.width / scale.step * ratings_per_vote)
    return Scale(scale.low, scale.high, step if step > max(FINEST_STEP * scale.width, NARROWEST) else None)
