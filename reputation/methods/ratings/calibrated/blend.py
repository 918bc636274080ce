"""How far the score leaves the crowd's reading for the skilled one, judged by predicting left-out votes.

Gains are shares of the crowd's own squared error about an item, which is all that there is to remove.
"""

from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Singles
from reputation.kernels.compiled import in_place, inlined, summing
from reputation.methods.constants import (
    KNOWN,
    PROOF_RAMP,
    STANDARD_ERRORS,
    SUSPECT_FROM,
    SUSPECT_RAMP,
    VETO_RAMP,
    WILDEST_ITEM,
)
from reputation.methods.ratings.calibrated.crowd import Crowd
from reputation.methods.ratings.calibrated.skill import Skill
from reputation.methods.statistics import ramp
from reputation.methods.votes import Votes, weighted_mean

TERMS = 4
"""Of a cubic. Noisy raters are pressed towards the middle of the scale, so a line would not do."""


class _Readings(NamedTuple):
    """Per vote: its unbiased level, what each reading predicts without it, and the crowd's doubt."""

    level: Singles
    plain: Singles
    skilled: Singles
    doubt: Singles


def skill_share(votes: Votes, weight: Singles, crowd: Crowd, skill: Skill, kept: Singles) -> float:
    """From 0, for the crowd's reading alone, to 1."""
    readings = _Readings(
        votes.level - crowd.cavities.bias,
        crowd.cavities.quality,
        skill.prediction,
        crowd.cavities.quality_doubt,
    )
    # The mixture that predicts the votes best (Wolpert 1992), as far as their raters have long records.
    known = np.sum(votes.experience / (1 + (KNOWN / votes.experience) ** 2)) / len(weight)
    stacked = float(known) * min(max(_stack(weight, readings), 0), 1)
    # Noisy raters and rounding distort the crowd's scale. A large gain shows that there is a truer one.
    gain, error = _gain(votes, weight, readings)
    overruled, overruled_error = _gain(votes, weight * (1 - skill.precision).clip(0), readings)
    proven = max(gain - STANDARD_ERRORS[0] * error, overruled - STANDARD_ERRORS[1] * overruled_error)
    # Raters who are simply right also predict those they overrule. Raters who share an error do not.
    share = max(stacked, ramp(proven, PROOF_RAMP)) * (1 - ramp(-overruled - overruled_error, VETO_RAMP))
    # Nor may the precision of a panel win back what its case holds back.
    suspect = weighted_mean(np.minimum((1 - kept) / np.float32(SUSPECT_FROM), 1), weight * skill.precision)
    return float(share * (1 - ramp(suspect, SUSPECT_RAMP)))


def _gain(votes: Votes, weight: Singles, readings: _Readings) -> tuple[float, float]:
    """What skill gains on some votes, when a cubic turns each reading into levels; and its standard error."""
    plain, steepness = _cubic(weight, readings.plain, readings.level)
    skilled, _ = _cubic(weight, readings.skilled, readings.level)
    gains = np.zeros(votes.n_items)
    error = steepness * _add_gains(votes, weight, readings, plain, skilled, gains) + 1e-30
    limit = WILDEST_ITEM * np.abs(gains).mean()
    gains = gains.clip(-limit, limit)
    return gains.sum() / error, max(gains.std() * len(gains) ** 0.5 / error, len(gains) ** -0.5)


def _cubic(weight: Singles, reading: Singles, level: Singles) -> tuple[Floats, float]:
    """The least-squares coefficients, about the middle of the scale, and the mean square of the slope."""
    powers, products = (np.array(sums) for sums in _moments(weight, reading, level))
    gram = powers[np.add.outer(np.arange(TERMS), np.arange(TERMS))]
    curve = np.linalg.solve(gram + 1e-9 * (1 + powers[0]) * np.eye(TERMS), products)
    slope = curve[1:] * np.arange(1, TERMS)
    return curve, float(np.clip(slope @ gram[:-1, :-1] @ slope / (powers[0] + 1e-30), 0.1, 1))


@summing
def _stack(weight: Singles, readings: _Readings) -> float:
    agreement = distance = 0.0
    for vote in range(len(weight)):
        gap = np.float64(readings.skilled[vote]) - readings.plain[vote]
        agreement += weight[vote] * gap * (readings.level[vote] - readings.plain[vote])
        distance += weight[vote] * gap * gap
    return agreement / (distance + 1e-30)


@summing
def _moments(
    weight: Singles, reading: Singles, level: Singles
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    x0 = x1 = x2 = x3 = x4 = x5 = x6 = y0 = y1 = y2 = y3 = 0.0
    for vote in range(len(weight)):
        w, x, y = np.float64(weight[vote]), reading[vote] - 0.5, level[vote]
        x0, x1, x2, x3 = x0 + w, x1 + w * x, x2 + w * x**2, x3 + w * x**3
        x4, x5, x6 = x4 + w * x**4, x5 + w * x**5, x6 + w * x**6
        y0, y1, y2, y3 = y0 + w * y, y1 + w * y * x, y2 + w * y * x**2, y3 + w * y * x**3
    return (x0, x1, x2, x3, x4, x5, x6), (y0, y1, y2, y3)


@inlined
def _at(curve: Floats, reading: float) -> float:
    x = reading - 0.5
    return float(curve[0] + x * (curve[1] + x * (curve[2] + x * curve[3])))


@in_place
def _add_gains(
    votes: Votes, weight: Singles, readings: _Readings, plain: Floats, skilled: Floats, gains: Floats
) -> float:
    """Add up how far each item's squared errors fall between the curves. Returns the sum of doubts."""
    doubt = 0.0
    for vote, level in enumerate(readings.level):
        before, after = level - _at(plain, readings.plain[vote]), level - _at(skilled, readings.skilled[vote])
        gains[votes.item[vote]] += weight[vote] * (before * before - after * after)
        doubt += weight[vote] * readings.doubt[vote]
    return doubt
