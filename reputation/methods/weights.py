"""What a judgement counts for before any method has looked at it: its given weight, and its age."""

import math
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.methods.constants import LEAST_WEIGHT
from reputation.model.snapshot import UNDATED, Rankings, Ratings


class Weights(NamedTuple):
    """Per rating or list. None stands for all 1, and costs nothing."""

    given: Singles | None = None
    """Relative to the board's usual one."""
    recency: Singles | None = None
    """The share that age has left."""

    @classmethod
    def of(cls, snapshot: Ratings | Rankings, half_life: float | None) -> Self:
        rows = snapshot.unmerged
        given = rows.columns.get("weight") if rows.kind == "ratings" else None
        return cls(None if given is None else _relative(rows.item, given), _recency(rows.time, half_life))

    @property
    def both(self) -> Singles | None:
        return product(*self)

    def take(self, rows: Ints) -> Self:
        return type(self)(*(None if each is None else each.take(rows) for each in self))

    def heaviest(self, group: Ints) -> Self:
        """For each group of rows, such as a vote's ratings. The groups are numbered with no gaps."""
        return type(self)(*(None if each is None else heaviest(group, each) for each in self))

    def means(self, group: Ints, values: Floats) -> Floats:
        weight = np.ones(len(group)) if (both := self.both) is None else both
        means: Floats = np.bincount(group, weight * values) / np.bincount(group, weight)
        return means


def product(*weights: NDArray[Any] | None) -> Singles | None:
    """Of those that are not None."""
    if not (given := [each for each in weights if each is not None]):
        return None
    result: Singles = reduce(np.multiply, given).clip(LEAST_WEIGHT).astype(np.float32)
    return result


def age_notes(snapshot: Ratings | Rankings, half_life: float | None) -> list[str]:
    time = snapshot.unmerged.time
    if not half_life or not (undated := np.count_nonzero(time == UNDATED)):
        return []
    if undated == len(time):
        return [f"the half-life does nothing, as the {snapshot.kind} have no times"]
    return [f"{snapshot.kind} with no time, taken to be as old as the oldest with one: {undated:,}"]


def typical(group: Ints, weight: NDArray[Any]) -> Floats:
    """For each group, the weight that the bulk of its total comes in."""
    squares: Floats = np.bincount(group, np.square(weight, dtype=float)) / np.bincount(group, weight)
    return squares


def heaviest(group: Ints, weight: Singles) -> Singles:
    np.maximum.at(most := np.zeros(group.max() + 1, np.float32), group, weight)
    return most


def _relative(item: Ints, weight: Floats) -> Singles | None:
    """Only ratios matter. The unit is what a middling item rests on, so no few items can change it.

    >>> _relative(np.array([0, 1, 2, 3, 3, 3]), np.array([10, 10, 10, 10, 2.5, 2.5])).round(1).tolist()[:4]
    [1.0, 1.0, 1.0, 1.0]
    """
    if weight.min() == weight.max():
        return None
    weight = (weight / weight.max()).clip(LEAST_WEIGHT)
    ascending = np.sort(np.log(typical(item, weight)))
    quarter = (len(ascending) + 1) // 4
    return product(weight / math.exp(ascending[quarter : len(ascending) - quarter].mean()))


def _recency(time: Floats, half_life: float | None) -> Singles | None:
    """Age counts from the latest time, and not from the clock, so that every replica and file agrees."""
    if not half_life or (latest := time.max()) == UNDATED:
        return None
    return product(np.exp2((time.clip(time[time > UNDATED].min()) - latest) / half_life))
