"""A board's ratings as the model reads them: from 0 to 1, with each rater's together."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from reputation.arrays import Floats, Ints
from reputation.compiled import in_place
from reputation.scale import Scale

Singles: TypeAlias = NDArray[np.float32]

FINEST_STEP = 1e-3
"""A continuous scale is read as one of this step, as a share of its width."""


def unit_step(scale: Scale) -> float:
    return 1 / round(1 / max((scale.step or 0) / scale.width, FINEST_STEP))


class Votes(NamedTuple):
    """Rater `r` cast the votes `start[r]:start[r + 1]`, which number `per_rater[r]`."""

    start: Ints
    per_rater: Ints
    item: Ints
    value: Singles
    n_items: int


@dataclass(frozen=True)
class Table:
    """One row per rating, in any order, and the same ratings as votes."""

    rater: Ints
    item: Ints
    value: Singles
    time: Floats
    votes: Votes

    @classmethod
    def of(cls, rater: Ints, item: Ints, value: NDArray[Any], time: Floats) -> Self:
        """Fixes the arrays' types, so that each kernel is compiled once."""
        rater, item = np.require(rater, np.int32, ["C", "W"]), np.require(item, np.int32, ["C", "W"])
        value, time = value.astype(np.float32), np.require(time, float, ["C", "W"])
        start, place = sort_by(rater, int(rater.max()) + 1)
        votes = Votes(start, np.diff(start), placed(item, place), placed(value, place), int(item.max()) + 1)
        return cls(rater, item, value, time, votes)


def sort_by(key: Ints, size: int) -> tuple[Ints, Ints]:
    """A stable counting sort: where each key's rows start, and the place that each row goes to.

    >>> [part.tolist() for part in sort_by(np.array([1, 1, 0], np.int32), 2)]
    [[0, 1, 3], [1, 2, 0]]
    """
    start, place = np.zeros(size + 2, np.int64), np.empty(len(key), np.uint32)
    _sort_by_counting(key, start, place)
    return start[:-1], place


def placed(column: NDArray[Any], place: Ints) -> NDArray[Any]:
    result = np.empty_like(column)
    _scatter(column, place, result)
    return result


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
        result[place[row]] = column[row]
