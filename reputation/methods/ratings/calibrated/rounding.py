"""Between an opinion, which is normal and unbounded, and the step of the scale that it is reported as."""

import math

import numpy as np

from reputation.kernels.arrays import Floats, Singles
from reputation.kernels.compiled import in_place, inlined, summing

STRAIGHT_FROM = 3.0
"""This many deviations out, the log-likelihood goes on in a straight line (Huber 1964)."""
FURTHEST = 7.0
"""Beyond this many deviations there is no chance left to count."""
NARROWEST = 0.2
"""A step narrower than this many deviations is widened, since two nearly equal tails would cancel."""
GRID = np.linspace(-1.5, 1.5, 769)
"""The qualities, from the board's centre, at which the expected level is tabulated."""


@summing
def rounded(level: Singles, step: float, mean: Floats, variance: Floats, rise: Floats, bend: Floats) -> None:
    """Each level's log-likelihood's slope and negated curvature, as the opinion's mean moves.

    The first and last steps are open. The loop has no branch or call, so the compiler vectorises it.
    """
    for each in range(len(level)):
        sharpness = 1 / math.sqrt(variance[each])
        outwards = (100.0 if level[each] > 1 - step / 2 else 0.0) - (100.0 if level[each] < step / 2 else 0.0)
        middle = (level[each] + outwards - mean[each]) * sharpness
        reach = max((step / 2 + abs(outwards)) * sharpness, NARROWEST / 2)
        near = min(abs(middle) - reach, STRAIGHT_FROM)
        near, far = max(near, -FURTHEST), min(near + 2 * reach, FURTHEST)
        (near_density, near_tail), (far_density, far_tail) = _density_and_tail(near), _density_and_tail(far)
        inverse = 1 / (0.5 - math.copysign(0.5 - near_tail, near) - far_tail)
        slope = (near_density - far_density) * inverse
        curvature = slope * slope + (far * far_density - near * near_density) * inverse
        rise[each] = math.copysign(slope, middle) * sharpness
        bend[each] = min(max(curvature, 0.0), 1.0) * sharpness * sharpness


@inlined
def _density_and_tail(z: float) -> tuple[float, float]:
    """The normal density, and the chance of lying further out (Abramowitz and Stegun 1964, 26.2.17)."""
    x = -z * z / 128
    density = (1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x / 120))))) ** 64 / math.sqrt(math.tau)
    t = 1 / (1 + 0.2316419 * abs(z))
    series = 0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429)))
    return density, density * t * series


def expected_levels(opinions: Floats, scatter: float, doubt: float, step: float) -> Floats:
    """Opinions are kept within the scale but not rounded. Thumbs score the chance of an up."""
    curve, thumbs = opinions.copy(), step == 1
    _clip_normals(math.sqrt(doubt + (scatter if thumbs else max(scatter - step**2 / 12, 0))), thumbs, curve)
    return curve


def follow_curve(quality: Singles, curve: Floats) -> Singles:
    """As `np.interp` on the grid, but in place and without searching."""
    _follow_curve(quality, curve)
    return quality


@in_place
def _clip_normals(deviation: float, thumbs: bool, means: Floats) -> None:
    for place, mean in enumerate(means):
        means[place] = math.erfc((0.5 - mean) / deviation / 2**0.5) / 2 if thumbs else 0
        for end in range(0 if thumbs else 2):
            z = (mean - end) / deviation
            beyond = z * math.erfc(-z / 2**0.5) / 2 + math.exp(-z * z / 2) / math.sqrt(math.tau)
            means[place] += (1 - 2 * end) * deviation * beyond


@in_place
def _follow_curve(quality: Singles, curve: Floats) -> None:
    for vote in range(len(quality)):
        place = min(max((quality[vote] - GRID[0]) / (GRID[1] - GRID[0]), 0), len(GRID) - 1)
        below = min(np.uint32(place), np.uint32(len(GRID) - 2))
        quality[vote] = curve[below] + (place - below) * (curve[below + 1] - curve[below])
