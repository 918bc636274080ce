"""Raters who tell items apart far more sharply than the crowd does, as experts among guessers do."""

import numpy as np

from reputation.kernels.arrays import Floats, Singles
from reputation.kernels.compiled import compiled
from reputation.methods.constants import FEWEST_TO_FLAG, SLOPE_SPREAD, STEEP_RAMP
from reputation.methods.statistics import MOMENTS, add, clear, covariances, ramp
from reputation.methods.votes import Votes


@compiled
def steep_slopes(votes: Votes, quality: Singles, noise: float) -> Floats:
    """Each rater's slope against the crowd's qualities where it is plainly steep, and otherwise 1."""
    slopes, moments = np.ones(len(votes.experience)), np.empty(1, MOMENTS)
    for rater, count in enumerate(votes.experience):
        if count >= FEWEST_TO_FLAG:
            clear(moments)
            for vote in range(votes.start[rater], votes.start[rater + 1]):
                add(moments[0], quality[vote], votes.level[vote] - quality[vote])
            xx, xy, yy = covariances(moments[0])
            own_noise = (count * (yy - xy * xy / (xx + 1e-12)) + FEWEST_TO_FLAG * noise) / (
                count + FEWEST_TO_FLAG
            )
            steeper = xy / (xx + own_noise / SLOPE_SPREAD**2 / count)
            slopes[rater] += steeper * ramp(steeper, STEEP_RAMP)
    return slopes
