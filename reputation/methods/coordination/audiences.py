"""Each item's votes in order of time, and the plain average that they are measured against."""

from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Records, Singles
from reputation.kernels.compiled import compiled, in_place, inlined, prefetch
from reputation.methods.constants import IMAGINED_VARIANCE
from reputation.methods.votes import AHEAD, Poll, Votes, per_item, sort_by, span

SEAT = np.dtype([("time", "<f8"), ("vote", "<u4"), ("rater", "<i4"), ("level", "<f4"), ("experience", "<u4")])
"""One vote in an audience. `experience` is how many votes its rater has."""


class Audiences(NamedTuple):
    """Item `i` has the votes `seats[start[i]:start[i + 1]]`."""

    start: Ints
    seats: Records
    weight: Singles
    """Per vote, and at most 1. It is empty if all count alike, so read it with `weight_of`."""
    cast: Floats
    """Per rater: their share of the board's weight."""
    total: Floats
    squares: Floats
    average: Floats
    """Per item: the plain sums of its levels and of their squares, and their weighted Bayesian average."""
    centre: float
    strength: float
    """What the averages are drawn towards, and how many votes it counts for."""
    deviation: float
    """Of a vote about its item's mean."""


def audiences_of(poll: Poll, weight: Singles | None = None) -> Audiences:
    start, place = sort_by(poll.item, poll.votes.n_items)
    seats, sums = np.empty(len(place), SEAT), np.zeros((poll.votes.n_items, 2))
    _seat(poll, poll.votes.experience, place, seats, sums)
    if (poll.time[1:] < poll.time[:-1]).any():
        _sort_by_time(start, seats)
    total, squares = sums.T.copy()
    if weight is None:
        cast, weight = poll.votes.experience.astype(float), np.zeros(0, np.float32)
        averages = _averages(np.diff(start), total, squares)
    else:
        cast, weight = np.add.reduceat(weight, poll.votes.start[:-1], dtype=float), weight.clip(max=1)
        averages = _weighted_averages(poll.votes, weight)
    return Audiences(start, seats, weight, cast / cast.sum(), total, squares, *averages)


@inlined
def weight_of(audiences: Audiences, vote: int) -> float:
    return np.float64(audiences.weight[vote]) if len(audiences.weight) else 1.0


def without(audiences: Audiences, votes: Votes, held: Singles) -> Audiences:
    """The same seats, measured against averages that leave out what is held back."""
    if not held.any():
        return audiences
    kept = (1 - held).clip(1e-3)
    weight = kept * audiences.weight if len(audiences.weight) else kept
    return Audiences(*audiences[:6], *_weighted_averages(votes, weight))


def _weighted_averages(votes: Votes, weight: Singles) -> tuple[Floats, float, float, float]:
    return _averages(*(per_item(votes, weight * votes.level**power) for power in range(3)))


def _averages(count: Floats | Ints, total: Floats, squares: Floats) -> tuple[Floats, float, float, float]:
    """By a one-way analysis of variance. The centre never counts for more than an average item's votes."""
    size, explained, filled = count.sum(), np.sum(total**2 / count), np.minimum(count, 1).sum()
    centre = total.sum() / size
    within = (max(squares.sum() - explained, 0) + IMAGINED_VARIANCE) / (size - filled + 1)
    between = (max(explained - size * centre**2 - filled * within, 0) + IMAGINED_VARIANCE) / size
    strength = min(within / between, size / len(count))
    return (total + strength * centre) / (count + strength), centre, strength, within**0.5


@in_place
def _seat(poll: Poll, experience: Ints, place: Ints, seats: Records, sums: Floats) -> None:
    for row in range(len(place)):
        coming = min(row + AHEAD, len(place) - 1)
        prefetch(seats, place[coming])
        prefetch(experience, poll.rater[coming])
        seat, level = seats[place[row]], np.float64(poll.level[row])
        seat.time, seat.vote, seat.rater, seat.level = poll.time[row], poll.vote[row], poll.rater[row], level
        seat.experience = experience[poll.rater[row]]
        sums[poll.item[row], 0] += level
        sums[poll.item[row], 1] += level * level


@compiled
def _sort_by_time(start: Ints, seats: Records) -> None:
    for item in range(len(start) - 1):
        own = seats[span(start, item)]
        if len(own) > 1:
            own[:] = own[np.argsort(own["time"], kind="mergesort")]
