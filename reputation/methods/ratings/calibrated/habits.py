"""How well each habit explains each rater. None depends on the estimates, so this is done once.

Ratings are counted in bins. Each end of the scale has one to itself, and the steps between share the rest.
"""

from typing import NamedTuple

import numpy as np

from reputation.arrays import Floats, Ints
from reputation.compiled import in_place
from reputation.methods.ratings.calibrated.classes import Habit
from reputation.methods.ratings.calibrated.lanes import WIDTH
from reputation.methods.ratings.calibrated.votes import Singles, Votes

MOST_BINS = 21
LAPSE = 0.02
"""The chance that an extreme or constant rater does something else."""
CONFORMITY = 30
"""In a rater's own histogram, the board's counts for this many ratings."""
SMOOTHING = 3
"""An item's histogram is rougher than its mean, so it is pulled this many times harder to the board's."""
IMPOSSIBLE = -1e30
"""For the lanes that no habit takes."""


class _Bins(NamedTuple):
    """Each is per bin."""

    share: Floats
    """Of the board's ratings."""
    log_steps: Floats
    log_extreme: Floats
    log_favourite: Floats
    """The chance that an extreme rating is in it, and that a constant rater settles on it."""


def habit_evidence(votes: Votes, say: Singles, step: float, strength: float) -> Singles:
    """The log-likelihood of each rater's ratings under each habit. `say` is per vote."""
    values = round(1 / step) + 1
    size = min(values, MOST_BINS)
    bin_of = 1 + (np.arange(values) - 1) * (size - 2) // max(values - 2, 1)
    bin_of[0], bin_of[-1] = 0, size - 1
    which, seen = np.empty(len(say), np.uint8), np.zeros((votes.n_items, size + 1))
    _count(votes, say, bin_of, which, seen)
    board = seen.sum(axis=0) + np.append(np.ones(size), size)
    board /= board[-1]
    seen += SMOOTHING * max(strength, 1) * board

    share, extreme = board[:-1], np.full(size, LAPSE / size)
    extreme[[0, -1]] += (1 - LAPSE) / 2
    bins = _Bins(share, *np.log([np.bincount(bin_of), extreme, (share + 1 / size) / 2]))
    evidence = np.full((len(votes.start) - 1, WIDTH), IMPOSSIBLE, np.float32)
    _weigh(votes, say, which, values, bins, seen, np.zeros(size), evidence)
    return evidence


@in_place
def _count(votes: Votes, say: Singles, bin_of: Ints, which: Ints, seen: Floats) -> None:
    """Put each vote in its bin. A row of `seen` is an item's histogram, then its total."""
    for vote in range(len(say)):
        which[vote] = bin_of[int(votes.value[vote] * (len(bin_of) - 1) + 0.5)]
        seen[votes.item[vote], which[vote]] += say[vote]
        seen[votes.item[vote], -1] += say[vote]


@in_place
def _weigh(
    votes: Votes,
    say: Singles,
    which: Ints,
    values: int,
    bins: _Bins,
    seen: Floats,
    own: Floats,
    evidence: Singles,
) -> None:
    """`own` is the present rater's histogram."""
    log_lapse, log_repeat, log_values = np.log(LAPSE / len(own)), np.log(1 - LAPSE), np.log(values)
    for rater in range(len(evidence)):
        first, last = votes.start[rater], votes.start[rater + 1]
        crowd = extreme = steps = 0.0
        favourite = -np.inf
        for vote in range(first, last):
            item, each = votes.item[vote], which[vote]
            others = (seen[item, each] - say[vote]) / (seen[item, -1] - say[vote])
            # A Pólya urn, whose product is the same in any order.
            taste = (CONFORMITY + own[each] / bins.share[each]) / (CONFORMITY + vote - first)
            crowd += np.log(others * taste)
            extreme += bins.log_extreme[each]
            steps += bins.log_steps[each]
            own[each] += 1
            favourite = max(favourite, bins.log_favourite[each] + own[each] * (log_repeat - log_lapse))
        for vote in range(first, last):
            own[which[vote]] = 0
        evidence[rater, Habit.CROWD.value] = crowd - steps
        evidence[rater, Habit.UNIFORM.value] = -(last - first) * log_values
        evidence[rater, Habit.EXTREME.value] = extreme - steps
        evidence[rater, Habit.CONSTANT.value] = favourite + (last - first) * log_lapse - steps
