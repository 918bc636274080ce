"""Small pieces of statistics that the compiled loops share."""

import math
from typing import Any

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Records
from reputation.kernels.compiled import inlined
from reputation.methods.constants import IMAGINED_CRITERION_VARIANCE

Z_90 = 1.6448536269514722
"""A normal's 90% interval reaches this many standard deviations each way."""


def group_medians(group: Ints, value: Floats) -> Floats:
    """For each value, the lower median of its group's.

    >>> group_medians(np.array([7, 3, 7, 7]), np.array([9.0, 5.0, 1.0, 2.0])).tolist()
    [2.0, 5.0, 2.0, 2.0]
    """
    order = np.lexsort((value, group))
    first, end = group[order].searchsorted(group), group[order].searchsorted(group, side="right")
    median: Floats = value[order[(first + end - 1) // 2]]
    return median


@inlined
def ramp(value: float, ends: tuple[float, float]) -> float:
    """0 up to the first end, 1 from the second, and a straight line between."""
    return min(max((value - ends[0]) / (ends[1] - ends[0]), 0.0), 1.0)


@inlined
def excess_count(count: float, expected: float) -> float:
    """The evidence that a Poisson count is above what was expected."""
    return count * math.log(count / expected) - count + expected if count > expected else 0.0


@inlined
def excess_share(hits: float, tries: float, chance: float) -> float:
    """The evidence that a binomial share is above its chance."""
    if hits <= chance * tries:
        return 0.0
    misses = max(tries - hits, 1e-9)
    return hits * math.log(hits / (tries * chance)) + misses * math.log(misses / (tries * (1 - chance)))


MOMENTS = np.dtype([(name, "<f8") for name in ("n", "x", "y", "xx", "xy", "yy")])
"""Running sums over pairs of numbers."""


@inlined
def clear(moments: Records) -> None:
    for each in moments:
        each.n = each.x = each.y = each.xx = each.xy = each.yy = 0


@inlined
def add(moments: Any, x: float, y: float) -> None:
    x, y = np.float64(x), np.float64(y)
    moments.n += 1
    moments.x += x
    moments.y += y
    moments.xx += x * x
    moments.xy += x * y
    moments.yy += y * y


@inlined
def covariances(moments: Any) -> tuple[float, float, float]:
    """Of x with x, x with y, and y with y. They are 0 for fewer than two pairs."""
    n, freedom = max(moments.n, 1), max(moments.n - 1, 1)
    xx, xy = moments.xx - moments.x**2 / n, moments.xy - moments.x * moments.y / n
    return max(xx, 0) / freedom, xy / freedom, max(moments.yy - moments.y**2 / n, 0) / freedom


@inlined
def variance(moments: Any) -> float:
    """Of x."""
    return covariances(moments)[0]


@inlined
def correlation(moments: Any) -> float:
    xx, xy, yy = covariances(moments)
    return xy / math.sqrt(xx * yy + 1e-12)


def pooled_variance(deviation: Floats, groups: int) -> float:
    """Of levels about the means of their groups, with one imagined rating among them."""
    return float((np.square(deviation).sum() + IMAGINED_CRITERION_VARIANCE) / (len(deviation) - groups + 1))
