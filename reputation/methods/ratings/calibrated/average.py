"""The Bayesian average: each item's weighted mean, pulled towards the board's centre."""

from typing import NamedTuple

import numpy as np

from reputation.arrays import Floats
from reputation.compiled import in_place
from reputation.methods.ratings.calibrated.votes import Singles, Votes

PRIOR_VARIANCE = 0.03
"""Of one imagined rating about its item, and of one imagined item about the centre."""


class Average(NamedTuple):
    weight: Floats
    total: Floats
    squares: Floats
    """Per item: the sum of its ratings' weights, and the weighted sums of their values and squares."""
    centre: float
    within: float
    """The variance of a rating about its item's mean."""
    strength: float
    """How many ratings the centre counts for."""

    @property
    def score(self) -> Floats:
        return (self.total + self.strength * self.centre) / (self.weight + self.strength)

    @property
    def variance(self) -> Floats:
        """Of the score, counting the doubt about the centre too."""
        pull = self.strength / (self.weight + self.strength)
        variance: Floats = self.within * (pull / self.strength + pull**2 / self.weight.sum())
        return variance


def bayesian_average(votes: Votes, weight: Singles) -> Average:
    """The strength of the pull is the ratio of variances from a one-way analysis of variance."""
    sums = np.zeros((votes.n_items, 4))
    _add_up(votes, weight, sums)
    count, total, squares, count_squared = sums.T.copy()
    size, mean, own_share = count.sum(), total / count, count_squared / count
    spread = np.sum(count * (mean - total.sum() / size) ** 2)
    scatter = max(np.sum(squares - total * mean), 0)
    # Where no item has two ratings, the imagined one splits the variance evenly.
    within = (scatter + (spread + PRIOR_VARIANCE) / (size + 1) / 2) / (size - own_share.sum() + 1)
    chance = within * (own_share.sum() - count_squared.sum() / size)
    excess = max(spread - chance, chance * np.sqrt(2 / votes.n_items))  # At least its own standard error.
    between = (excess + PRIOR_VARIANCE) / (size - np.sum(count**2) / size + 1)
    strength = within / between
    centre = np.sum(total / (count + strength)) / np.sum(count / (count + strength))
    return Average(count, total, squares, centre, within, strength)


@in_place
def _add_up(votes: Votes, weight: Singles, sums: Floats) -> None:
    for vote in range(len(weight)):
        item, value, share = votes.item[vote], np.float64(votes.value[vote]), np.float64(weight[vote])
        sums[item, 0] += share
        sums[item, 1] += share * value
        sums[item, 2] += share * value * value
        sums[item, 3] += share * share
