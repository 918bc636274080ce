"""Small pieces of statistics that the compiled loops share."""

import math

from reputation.kernels.compiled import inlined

Z_90 = 1.6448536269514722
"""A normal's 90% interval reaches this many standard deviations each way."""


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
