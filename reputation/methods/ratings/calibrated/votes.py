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
    """Rater `r` cast the votes `start[r]:start[r + 1]`."""

    start: Ints
    item: Ints
    value: Singles
    n_items: int


@dataclass(frozen=True)
class Table:
    """One row per rating, in any order."""

    rater: Ints
    item: Ints
    value: Singles
    time: Floats
    votes: Votes
    row_of_vote: Ints

    @classmethod
    def of(cls, rater: Ints, item: Ints, value: NDArray[Any], time: Floats) -> Self:
        """Fixes the arrays' types, so that each kernel is compiled once."""
        rater, item = np.require(rater, np.int32, ["C", "W"]), np.require(item, np.int32, ["C", "W"])
        value, time = value.astype(np.float32), np.require(time, float, ["C", "W"])
        start, row = grouped(rater, int(rater.max()) + 1)
        return cls(
            rater, item, value, time, Votes(start, item.take(row), value.take(row), int(item.max()) + 1), row
        )

    @property
    def n_raters(self) -> int:
        return len(self.votes.start) - 1

    @property
    def n_items(self) -> int:
        return self.votes.n_items

    @property
    def count(self) -> Ints:
        """Of each rater's ratings."""
        return np.diff(self.votes.start)


def grouped(key: Ints, size: int) -> tuple[Ints, Ints]:
    """Where each key's rows start, and the rows in order of key: a stable counting sort.

    >>> [part.tolist() for part in grouped(np.array([1, 0, 1], np.int32), 2)]
    [[0, 1, 3], [1, 0, 2]]
    """
    start, row = np.zeros(size + 2, np.int64), np.empty(len(key), np.int64)
    _sort_by_counting(key, start, row)
    return start[:-1], row


@in_place
def _sort_by_counting(key: Ints, start: Ints, row: Ints) -> None:
    for each in key:
        start[each + 2] += 1
    for each in range(2, len(start)):
        start[each] += start[each - 1]
    for each in range(len(key)):
        row[start[key[each] + 1]] = each
        start[key[each] + 1] += 1
