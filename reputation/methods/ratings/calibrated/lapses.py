"""Votes that are out of character: far from the crowd, by a rater whose other votes are close to it.

The closer an account keeps to the public mean to earn trust, the more its one false vote stands out.
"""

import math

import numpy as np

from reputation.kernels.arrays import Singles
from reputation.kernels.compiled import in_place, inlined
from reputation.methods.constants import IMAGINED_RECORD, LAPSE
from reputation.methods.ratings.calibrated.crowd import Crowd
from reputation.methods.votes import Votes


def find_lapses(votes: Votes, crowd: Crowd, weight: Singles) -> Singles:
    """For each vote, how much likelier than beforehand it is to be a lapse, from 0 to 1."""
    quality, bias, quality_doubt, bias_doubt = crowd.cavities
    misfit: Singles = (votes.level - quality - bias) ** 2 / (
        np.float32(crowd.board.noise) + quality_doubt + bias_doubt
    )
    total, squares, fourths = (
        np.sum(each, dtype=float) for each in (weight, weight * misfit, weight * misfit**2)
    )
    kurtosis = total * fourths / (squares**2 + 1e-30)
    # Where most votes are near the crowd and a few far from it, a close record proves less than a normal's.
    _judge(votes, misfit, 2 / max(kurtosis - 1, 2))
    return misfit


@in_place
def _judge(votes: Votes, misfit: Singles, worth: float) -> None:
    """Replace each squared error by its chance, by Student's t at the rater's scale and the board's."""
    for rater in range(len(votes.experience)):
        first, last, total = votes.start[rater], votes.start[rater + 1], 0.0
        for vote in range(first, last):
            total += misfit[vote]
        freedom = IMAGINED_RECORD + worth * (last - first - 1)
        for vote in range(first, last):
            record = (IMAGINED_RECORD + worth * (total - misfit[vote])) / freedom
            misfit[vote] = _chance(misfit[vote], record, freedom) if record < min(misfit[vote], 1) else 0


@inlined
def _chance(misfit: float, record: float, freedom: float) -> float:
    ratio = math.sqrt(record) * ((freedom + misfit / record) / (freedom + misfit)) ** ((freedom + 1) / 2)
    return max(1 - 1 / (LAPSE * ratio + 1 - LAPSE), 0.0)
