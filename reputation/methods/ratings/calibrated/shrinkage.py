"""From the crowd's belief about an item to its score: a Bayesian average that does not flatter bad items.

Most items come from a beta distribution about the board's centre, and a learned few from anywhere on the
scale. Levels scatter less near the ends, as a binomial's do, so one low rating is no proof of an odd item.
"""

import math

import numpy as np

from reputation.kernels.arrays import Floats
from reputation.kernels.compiled import in_place, inlined
from reputation.methods.constants import IMAGINED_ITEMS, ODD_ITEMS
from reputation.methods.ratings.calibrated.population import Population
from reputation.methods.statistics import Z_90


class Shrinkage:
    def __init__(self, items: Floats, qualities: Population) -> None:
        self._centre, self._variance = min(max(qualities.mean, 1e-3), 1 - 1e-3), qualities.variance
        most = self._centre * (1 - self._centre)
        self._trials = max(most - qualities.variance, most / 5)
        """The binomial trials that a unit of precision is worth."""
        self._odd, ratio = ODD_ITEMS, self._likelihood_ratio(items)
        for _ in range(10):
            expected = self._chance_odd(ratio).sum()
            self._odd = (expected + IMAGINED_ITEMS * ODD_ITEMS) / (len(items) + IMAGINED_ITEMS)

    def odd(self, items: Floats) -> Floats:
        """The chance that each item is one of the odd ones."""
        return self._chance_odd(self._likelihood_ratio(items))

    def scores(self, items: Floats, odd: Floats) -> Floats:
        """Rows of scores, low ends and high ends."""
        precision, pull = items.T
        usual_doubt, odd_doubt = 1 / (precision + 1 / self._variance), 1 / (precision + 2 / self._trials)
        usual = usual_doubt * (pull + self._centre / self._variance)
        gap = odd_doubt * (pull + 1 / self._trials) - usual
        doubt = usual_doubt + odd * (odd_doubt - usual_doubt) + odd * (1 - odd) * gap**2
        rows: Floats = usual + odd * gap + np.outer([0, -Z_90, Z_90], np.sqrt(doubt))
        return rows

    def _chance_odd(self, ratio: Floats) -> Floats:
        return self._odd * ratio / (self._odd * ratio + 1 - self._odd)

    def _likelihood_ratio(self, items: Floats) -> Floats:
        strength, ratio = self._trials / self._variance, np.empty(len(items))
        _compare(self._trials * items, strength * self._centre, strength * (1 - self._centre), ratio)
        return ratio


@in_place
def _compare(counts: Floats, alpha: float, beta: float, ratio: Floats) -> None:
    """The likelihood of each item's trials and successes under a flat prior, over that under the beta."""
    prior = _log_beta(alpha, beta)
    for item in range(len(counts)):
        up = min(max(counts[item, 1], 0.0), counts[item, 0])
        down = counts[item, 0] - up
        ratio[item] = math.exp(
            min(_log_beta(1 + up, 1 + down) - _log_beta(alpha + up, beta + down) + prior, 50)
        )


@inlined
def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
