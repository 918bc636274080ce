"""The classes of rater.

Most are normal: the rater perceives `slope * quality + bias + noise` and reports the step that it falls
in. Those of positive slope are attentive, and come first. After the normal classes come the habits.
"""

import enum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reputation.arrays import Floats
from reputation.methods.ratings.calibrated.lanes import WIDTH
from reputation.methods.ratings.calibrated.votes import Singles

LOUDEST, QUIETEST, USUAL_NOISE = 1.2, 3e-4, 0.2
"""Standard deviations, as shares of the scale's width."""
QUIETEST_IN_STEPS = 0.08
"""Below this, noise vanishes in the rounding."""
HALF_SLOPE_NOISE, NO_SLOPE_NOISE, CONTRARY_NOISE = (0.12, 0.28), (0.07, 0.14, 0.28), 0.25
STRATA = np.array([2, 4, 10])
"""Shares of the classes are learned apart for raters with 1, 2 to 3, 4 to 9, and 10 or more ratings."""
IMAGINED_RATERS, POOLED_RATERS, SPILL = 5, 20, 0.1
"""How many raters the prior counts for on a board, and the board in a stratum; and the share of each noise
level's raters that is passed to each neighbour."""


class Habit(enum.IntEnum):
    """Ways of answering that no normal class describes."""

    CROWD = 0
    """Like the item's other raters, with a taste of their own for some values. This is attentive too."""
    UNIFORM = 1
    EXTREME = 2
    CONSTANT = 3


class Classes(NamedTuple):
    slope: Singles
    noise: Singles
    attentive: Singles
    precision: Floats
    """Per normal class. Noise is a share of the scale's width, `attentive` is 1 or 0, and precision is what
    a rating tells of its item."""
    prior: Floats
    """Per normal class, then per habit, then zeros to fill the lanes."""
    levels: int
    """How many have slope 1. They run from loud to quiet."""
    step: float
    blocks: tuple[int, ...]
    """Numbers each filling of the lanes. Numba knows a tuple's length when it compiles."""


@lru_cache
def classes_for(step: float) -> Classes:
    """The normal classes fill the lanes once or, on fine scales that tell more levels apart, twice."""
    others = [(0.5, noise) for noise in HALF_SLOPE_NOISE] + [(0, noise) for noise in NO_SLOPE_NOISE]
    others.append((-1, CONTRARY_NOISE))
    blocks = (0,) if step > 0.08 else (0, 1)
    levels = WIDTH * len(blocks) - len(others)
    ladder = np.geomspace(LOUDEST, max(QUIETEST_IN_STEPS * step, QUIETEST), levels)
    slope, noise = np.array([(1, noise) for noise in ladder] + others, np.float32).T.copy()
    prior = np.exp(-0.5 * (np.log(noise / USUAL_NOISE) / 1.2) ** 2, dtype=float)
    prior[:levels] *= 6 / prior[:levels].sum()
    prior[levels:] *= np.where(slope[levels:] > 0, 0.5, 0.05)
    prior = np.append(prior, [1, 0.1, 0.1, 0.1] + [0] * (WIDTH - len(Habit)))
    precision = np.maximum(slope, 0, dtype=float) ** 2 / (noise**2 + step**2 / 12)
    return Classes(
        slope, noise, (slope > 0).astype(np.float32), precision, prior / prior.sum(), levels, step, blocks
    )


def learn_shares(tally: Floats, before: Floats, classes: Classes) -> Floats:
    """Each stratum's shares of the classes, given the expected number of its raters in each.

    A rater who follows the crowd is tallied both as that and in the attentive classes, which so go on
    learning on a board that they describe poorly.
    """
    count, crowd = tally.copy(), tally[:, len(classes.slope) + Habit.CROWD, None]
    attentive, ladder = count[:, : classes.levels + len(HALF_SLOPE_NOISE)], count[:, : classes.levels]
    attentive *= np.maximum(1 - crowd / (attentive.sum(axis=1, keepdims=True) + 1e-9), 0)
    # Neighbouring levels are hard to tell apart, so their shares are smoothed (Silverman et al. 1990).
    flow = SPILL * (ladder[:, 1:] - ladder[:, :-1])
    ladder[:, :-1] += flow
    ladder[:, 1:] -= flow
    pooled = count.sum(axis=0) + IMAGINED_RATERS * classes.prior
    count += POOLED_RATERS / pooled.sum() * pooled
    count /= count.sum(axis=1, keepdims=True)
    # Shares creep towards their goal, so each step is made half as long again.
    count *= np.sqrt(np.clip(count / (before + 1e-30), 1 / 3, 3))
    shares: Floats = count / count.sum(axis=1, keepdims=True)
    return shares
