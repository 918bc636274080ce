"""Borda's count, for ratings and rankings alike.

An item's position in a list is (items below it + half the others tied with it) / (items compared - 1),
from 0 to 1. Its score is its mean position, with one pseudo-vote at a half.
"""

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask
from reputation.kernels.compiled import in_place, inlined
from reputation.model.snapshot import Rankings


def mean_position(rankings: Rankings, weight: Floats | None = None) -> Floats:
    """Each item's score. `weight` is per list."""
    weight = np.ones(len(rankings.rater)) if weight is None else weight
    tally = np.zeros((rankings.n_items, 2))
    points, votes = _tally(rankings.start, rankings.item, rankings.rank, rankings.below, weight, tally)
    return with_pseudo_vote(tally[:, 0] + points, tally[:, 1] + votes)


def with_pseudo_vote(points: Floats, votes: Floats) -> Floats:
    return (points + 0.5) / (votes + 1)


@inlined
def position(lower: int, tied: int, compared: int) -> float:
    """`tied` counts the item itself."""
    return (lower + (tied - 1) / 2) / (compared - 1)


@in_place
def _tally(
    start: Ints, item: Ints, rank: Ints, below: Mask, weight: Floats, tally: Floats
) -> tuple[float, float]:
    """Add up each item's points and votes, and return those that every item gets besides.

    A top-k list ties its unlisted items for last. To stay linear, that vote goes to every item, and
    the listed ones have it taken back.
    """
    shared_points = shared_votes = 0.0
    for each in range(len(below)):
        first, end = start[each], start[each + 1]
        compared = len(tally) if below[each] else end - first
        if compared < 2:
            continue
        unlisted = compared - (end - first)
        last_votes = weight[each] if unlisted else 0.0
        last_points = last_votes * position(0, unlisted, compared)
        shared_points += last_points
        shared_votes += last_votes
        while first < end:
            after = first + 1
            while after < end and rank[after] == rank[first]:
                after += 1
            points = weight[each] * position(unlisted + end - after, after - first, compared)
            for entry in range(first, after):
                tally[item[entry], 0] += points - last_points
                tally[item[entry], 1] += weight[each] - last_votes
            first = after
    return shared_points, shared_votes
