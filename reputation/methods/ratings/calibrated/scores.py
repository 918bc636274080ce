"""From beliefs about quality to scores on the scale, blended with the Bayesian average."""

import math

import numpy as np

from reputation.arrays import Floats
from reputation.compiled import in_place
from reputation.methods.ratings.calibrated.average import Average
from reputation.methods.ratings.calibrated.classes import Classes
from reputation.methods.ratings.calibrated.raters import Audience
from reputation.methods.ratings.calibrated.sweep import TO_QUALITY, Beliefs, Population, cavity_of
from reputation.methods.ratings.calibrated.votes import Singles, Votes

Z_90 = 1.6448536269514722
SIDES = np.array([[0.0], [-Z_90], [Z_90]])
"""The three rows of a result: the score, and the low and high ends of its 90% interval."""
WELL_KNOWN = 10
"""With this many ratings, a rater is half known."""
MOST_STAIRS = 10
GRID = np.linspace(-1, 2, 193)
"""The qualities at which the crowd's expected rating is tabulated."""


def model_scores(beliefs: Beliefs, population: Population, audience: Audience, classes: Classes) -> Floats:
    """The rating expected from a trusted rater, before it is rounded to a step."""
    trust, rounding = audience.share * classes.precision, classes.step**2 / 12
    trust /= trust.sum()
    gain = np.sum(trust * classes.slope)
    scatter = np.exp(np.sum(trust * np.log(classes.noise**2))) + population.bias.variance
    centre, (quality, variance) = population.quality.mean, population.quality.updated(beliefs.quality)
    perceived: Floats = centre + audience.bias + gain * (quality - centre + SIDES * np.sqrt(variance))
    # Rounding blurs as uniform noise does. But thumbs have no in-between: they score the chance of an up.
    stairs = int(classes.step == 1)
    blur = np.full_like(perceived, scatter if stairs else max(scatter - rounding, 1e-12))
    blur[0] += gain**2 * variance
    _expect_ratings(perceived.ravel(), blur.ravel(), stairs)
    return perceived


def average_scores(average: Average) -> Floats:
    rows: Floats = average.score + SIDES * np.sqrt(average.variance)
    return rows


def model_share(
    votes: Votes,
    weight: Singles,
    average: Average,
    beliefs: Beliefs,
    population: Population,
    audience: Audience,
    classes: Classes,
) -> float:
    """How much of the score comes from the model, the rest being the Bayesian average.

    Both predict each rating from the item's others, and least squares finds the best mixture (Wolpert's
    stacking, 1992). The model has the benefit of two standard errors, but only as far as raters are known.
    """
    doubt = np.sum(average.weight * population.quality.updated(beliefs.quality)[1]) / average.weight.sum()
    curve = _crowd_curve(doubt, population, audience, classes)
    agreement, difference = _compare_predictions(votes, weight, average, beliefs, population, curve)
    stacked = (agreement + 2 * np.sqrt(average.within * difference)) / (difference + 1e-12)
    count = votes.per_rater
    known = np.sum(count / (1 + WELL_KNOWN**3 / np.square(count, dtype=float) / count)) / len(weight)
    # A rating alone on its item cannot tell noise from quality.
    accompanied = 1 - np.count_nonzero(np.bincount(votes.item) == 1) / len(weight)
    return float(min(max(stacked, 0), 1) * known * accompanied)


def _crowd_curve(doubt: float, population: Population, audience: Audience, classes: Classes) -> Floats:
    """The rating expected from any attentive rater, at each quality of the grid."""
    present = audience.share > 1e-5
    slope, noise = classes.slope[present, None], classes.noise[present, None]
    perceived = population.quality.mean + audience.bias + slope * (GRID - population.quality.mean)
    blur = np.repeat(noise.astype(float) ** 2 + population.bias.variance + slope**2 * doubt, len(GRID))
    stairs = round(1 / classes.step)
    _expect_ratings(perceived.ravel(), blur, stairs if stairs <= MOST_STAIRS else 0)
    curve: Floats = np.sum(audience.share[present, None] * perceived, axis=0)
    return curve


@in_place
def _expect_ratings(perceived: Floats, variance: Floats, stairs: int) -> None:
    """Replace each normal's mean by its mean once rounded to so many stairs or, for 0, just clipped."""
    for each in range(len(perceived)):
        mean, deviation, expected = perceived[each], np.sqrt(variance[each]), 0.0
        for stair in range(stairs):
            expected += math.erfc(((stair + 0.5) / stairs - mean) / (deviation * 2**0.5)) / 2 / stairs
        for end in range(0 if stairs else 2):
            z = (end - mean) / deviation
            density, tail = math.exp(-z * z / 2) / (2 * math.pi) ** 0.5, math.erfc(z / 2**0.5) / 2
            expected += (1 - 2 * end) * ((mean - end) * tail + deviation * density)
        perceived[each] = expected


@in_place
def _compare_predictions(
    votes: Votes, weight: Singles, average: Average, beliefs: Beliefs, population: Population, curve: Floats
) -> tuple[float, float]:
    """The two sums of a regression of the average's errors on how far the model differs from it."""
    agreement = difference = 0.0
    for vote in range(len(weight)):
        item, value = votes.item[vote], votes.value[vote]
        others = average.total[item] - weight[vote] * value + average.strength * average.centre
        plain = others / (average.weight[item] - weight[vote] + average.strength)
        quality, _ = cavity_of(beliefs.quality[item], population.quality, beliefs.message[vote], TO_QUALITY)
        place = min(max((quality - GRID[0]) / (GRID[1] - GRID[0]), 0), len(GRID) - 1.001)
        below = int(place)
        gap = curve[below] + (place - below) * (curve[below + 1] - curve[below]) - plain
        agreement += weight[vote] * gap * (value - plain)
        difference += weight[vote] * gap * gap
    return agreement, difference
