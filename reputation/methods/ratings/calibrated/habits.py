"""How well each habit explains each rater. None depends on the estimates, so this is done once."""

from typing import NamedTuple

import numpy as np

from reputation.arrays import Floats, Ints
from reputation.compiled import in_place
from reputation.methods.ratings.calibrated.classes import Habit
from reputation.methods.ratings.calibrated.lanes import WIDTH
from reputation.methods.ratings.calibrated.votes import Singles, Votes

MOST_BINS = 21
IMPOSSIBLE = -1e30
"""For the lanes that no habit takes."""
LAPSE = 0.02
"""The chance that an extreme or constant rater does something else."""
CONFORMITY = 30
SMOOTHING = 3
"""An item's histogram is rougher than its mean, so it is pulled this many times harder to the board's."""


class Histogram(NamedTuple):
    """Each end of the scale has a bin to itself, and the steps between share the others evenly."""

    bin: Ints
    """Per vote."""
    share: Floats
    steps: Floats
    """Per bin: its share of the board's ratings, and how many steps it holds."""


def histogram(votes: Votes, say: Singles, step: float) -> Histogram:
    values = round(1 / step) + 1
    bins = min(values, MOST_BINS)
    bin_of = 1 + (np.arange(values) - 1) * (bins - 2) // max(values - 2, 1)
    bin_of[0], bin_of[-1] = 0, bins - 1
    which, count = np.empty(len(say), np.uint8), np.ones(bins)
    _count_bins(votes.value, say, bin_of, which, count)
    return Histogram(which, count / count.sum(), np.bincount(bin_of).astype(float))


def habit_evidence(votes: Votes, say: Singles, board: Histogram, strength: float) -> Singles:
    """The log-likelihood of each rater's ratings under each habit."""
    bins = len(board.share)
    extreme = np.full(bins, LAPSE / bins)
    extreme[[0, -1]] += (1 - LAPSE) / 2
    chances = np.log(
        [board.steps, board.steps / board.steps.sum(), extreme, board.share, np.exp(board.share)]
    )
    imagined = SMOOTHING * max(strength, 1) * board.share
    seen = np.tile(np.append(imagined, imagined.sum()), (votes.n_items, 1))
    evidence = np.full((len(votes.start) - 1, WIDTH), IMPOSSIBLE, np.float32)
    _weigh_habits(votes, say, board.bin, chances, seen, np.zeros(bins, np.int64), evidence)
    return evidence


@in_place
def _count_bins(value: Singles, say: Singles, bin_of: Ints, which: Ints, count: Floats) -> None:
    for vote in range(len(value)):
        which[vote] = bin_of[int(value[vote] * (len(bin_of) - 1) + 0.5)]
        count[which[vote]] += say[vote]


@in_place
def _weigh_habits(
    votes: Votes, say: Singles, which: Ints, chances: Floats, seen: Floats, own: Ints, evidence: Singles
) -> None:
    """`seen` is each item's histogram, then its total. `own` is the present rater's."""
    log_steps, log_uniform, log_extreme, log_share = chances[0], chances[1], chances[2], chances[3]
    share = chances[4]
    log_lapse = np.log(LAPSE / len(own))
    for vote in range(len(which)):
        seen[votes.item[vote], which[vote]] += say[vote]
        seen[votes.item[vote], -1] += say[vote]
    for rater in range(len(evidence)):
        first, last = votes.start[rater], votes.start[rater + 1]
        crowd = uniform = extreme = steps = 0.0
        favourite = -np.inf
        for vote in range(first, last):
            item, each = votes.item[vote], which[vote]
            others = (seen[item, each] - say[vote]) / (seen[item, -1] - say[vote])
            taste = (CONFORMITY + own[each] / share[each]) / (CONFORMITY + vote - first)
            crowd += np.log(others * taste)
            uniform += log_uniform[each]
            extreme += log_extreme[each]
            steps += log_steps[each]
            own[each] += 1
            favourite = max(favourite, log_share[each] + own[each] * (np.log(1 - LAPSE) - log_lapse))
        for vote in range(first, last):
            own[which[vote]] = 0
        evidence[rater, Habit.CROWD.value] = crowd - steps
        evidence[rater, Habit.UNIFORM.value] = uniform - steps
        evidence[rater, Habit.EXTREME.value] = extreme - steps
        evidence[rater, Habit.CONSTANT.value] = favourite + (last - first) * log_lapse - steps
