"""The normal distribution on lanes, without branches or library calls."""

from reputation.methods.ratings.calibrated import lanes
from reputation.methods.ratings.calibrated.lanes import Lanes, larger, smaller, with_lanes

STRAIGHT_FROM = 3.0
"""This many deviations out, the log-density goes on in a straight line (Huber 1964): one wild rating
pulls only so hard."""
NARROWEST = 0.25
"""An interval of smaller half-width, in deviations, is widened and its chance scaled down to match.
Subtracting two nearly equal tails would leave only rounding error."""


@with_lanes
def exp(x: Lanes) -> Lanes:
    """Within 1e-5 of the true value, as a share of it. It stops falling at 2 ** -60."""
    power = larger(x * 1.442695, -60.0)
    whole = lanes.floor(power)
    f = power - whole
    return lanes.power_of_two(whole) * (
        1 + f * (0.6929957 + f * (0.2415656 + f * (0.0517523 + f * 0.0136864)))
    )


@with_lanes
def log(x: Lanes) -> Lanes:
    """Within 2e-4 of the true value."""
    f = lanes.mantissa(x) - 1
    return lanes.exponent(x) * 0.6931472 + f * (
        0.9967964 + f * (-0.4677126 + f * (0.2197282 - f * 0.0556648))
    )


@with_lanes
def _density_and_tail(x: Lanes) -> tuple[Lanes, Lanes]:
    """The density at `x`, and the chance of lying further out (Abramowitz and Stegun 1964, 26.2.16)."""
    density = 0.3989423 * exp(-0.5 * x * x)
    t = 1 / (1 + 0.33267 * lanes.absolute(x))
    return density, density * t * (0.4361836 + t * (-0.1201676 + t * 0.937298))


@with_lanes
def interval(middle: Lanes, half_width: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The log of the chance that a standard normal falls in an interval.

    With it come its slope and its curvature (negated) as the normal's mean moves.
    """
    reach = larger(half_width, NARROWEST)
    gap = lanes.absolute(middle) - reach
    near = smaller(gap, STRAIGHT_FROM)
    far = near + 2 * reach
    near_density, near_tail = _density_and_tail(near)
    far_density, far_tail = _density_and_tail(far)
    chance = 0.5 - lanes.copysign(0.5 - near_tail, near) - far_tail
    inverse = 1 / chance
    slope = (near_density - far_density) * inverse
    curvature = slope * slope + (far * far_density - near * near_density) * inverse
    return (
        log(chance * smaller(half_width * (1 / NARROWEST), 1.0)) - (gap - near) * slope,
        lanes.copysign(slope, middle),
        smaller(larger(curvature, 0.0), 1.0),
    )
