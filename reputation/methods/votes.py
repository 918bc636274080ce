"""A board's judgements as levels from 0 to 1, with each rater's together."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.kernels.compiled import compiled, in_place, inlined, prefetch
from reputation.methods.constants import FINEST_STEP
from reputation.model.snapshot import Ratings

AHEAD = 16
"""A large board outgrows the cache, so what a row will need is fetched this many rows early."""


class Votes(NamedTuple):
    """Rater `r` cast the votes `start[r]:start[r + 1]`, at most one on each item."""

    start: Ints
    experience: Ints
    """Per rater: how many votes they cast."""
    rater: Ints
    item: Ints
    level: Singles
    n_items: int
    step: float
    """Between neighbouring levels."""
    ranked: bool
    """Whether the levels are places in lists, so that raising one item lowers others."""


class Poll(NamedTuple):
    """The votes, and the same judgements a row each, in the order of their arrival."""

    votes: Votes
    vote: Ints
    """Which vote each row is."""
    rater: Ints
    item: Ints
    level: Singles
    time: Floats


def poll_of(rater: Ints, item: Ints, level: NDArray[Any], time: Floats, step: float, ranked: bool) -> Poll:
    """Fixes the arrays' types, so that each kernel is compiled once."""
    rater, item = np.require(rater, np.int32, ["C", "W"]), np.require(item, np.int32, ["C", "W"])
    level, time = level.astype(np.float32), np.require(time, float, ["C", "W"])
    start, vote = sort_by(rater, int(rater.max()) + 1)
    step = 1 / round(1 / max(step, FINEST_STEP))
    # Unsigned numbers spare each look-up its test for a negative index.
    experience = np.diff(start).astype(np.int32)
    whose = np.arange(len(experience), dtype=np.uint32).repeat(experience)
    votes = Votes(
        start,
        experience,
        whose,
        placed(item, vote).view(np.uint32),
        placed(level, vote),
        int(item.max()) + 1,
        step,
        ranked,
    )
    return Poll(votes, vote, rater, item, level, time)


def poll_ratings(ratings: Ratings) -> Poll:
    scale = ratings.scale
    level = (ratings.value - scale.low) / scale.width
    return poll_of(
        ratings.rater, ratings.item, level, ratings.time, (scale.step or 0) / scale.width, ranked=False
    )


@inlined
def span(start: Ints, each: int) -> slice:
    """Where one rater's or item's rows are, given where everyone's start."""
    return slice(start[each], start[each + 1])


@inlined
def fetch_ahead(per_item: Floats, votes: Votes, vote: int) -> None:
    """Start fetching the row that a coming vote's item has."""
    prefetch(per_item, votes.item[min(vote + 2 * AHEAD, len(votes.item) - 1)])


def weighted_mean(column: Singles, weight: Singles) -> float:
    """As `np.average`, but summed in double precision with no copy in it."""
    return float(np.sum(weight * column, dtype=float) / weight.sum(dtype=float))


def per_rater(votes: Votes, column: NDArray[Any]) -> Floats:
    """The mean of a column over each rater's votes."""
    mean: Floats = np.add.reduceat(column, votes.start[:-1], dtype=float) / votes.experience
    return mean


def per_item(votes: Votes, column: Singles) -> Floats:
    """The sum of a column over each item's votes."""
    _add_up(votes.item, column, total := np.zeros(votes.n_items))
    return total


@compiled
def fingerprints(votes: Votes) -> Ints:
    """Per rater: a sum of hashes of their votes, which only exact copies are likely to share."""
    total = np.zeros(len(votes.experience), np.uint64)
    for vote, rater in enumerate(votes.rater):
        mixed = (np.uint64(votes.item[vote]) << np.uint64(24)) + np.uint64(votes.level[vote] * 2**23)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        total[rater] += (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return total


def sort_by(key: Ints, size: int) -> tuple[Ints, Ints]:
    """A stable counting sort: where each key's rows start, and the place that each row goes to.

    >>> [part.tolist() for part in sort_by(np.array([1, 1, 0], np.int32), 2)]
    [[0, 1, 3], [1, 2, 0]]
    """
    start, place = np.zeros(size + 2, np.uint32), np.empty(len(key), np.uint32)
    _sort_by_counting(key, start, place)
    return start[:-1].astype(np.int64), place


def placed(column: NDArray[Any], place: Ints) -> NDArray[Any]:
    result = np.empty_like(column)
    _scatter(column, place, result)
    return result


@in_place
def _add_up(key: Ints, column: Singles, total: Floats) -> None:
    for row in range(len(key)):
        total[key[row]] += column[row]


@in_place
def _sort_by_counting(key: Ints, start: Ints, place: Ints) -> None:
    for each in key:
        start[each + 2] += 1
    for each in range(2, len(start)):
        start[each] += start[each - 1]
    for row in range(len(key)):
        place[row] = start[key[row] + 1]
        start[key[row] + 1] += 1


@in_place
def _scatter(column: NDArray[Any], place: Ints, result: NDArray[Any]) -> None:
    for row in range(len(place)):
        prefetch(result, place[min(row + AHEAD, len(place) - 1)])
        result[place[row]] = column[row]
