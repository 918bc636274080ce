"""Who follows the items: each rater's levels are regressed on what the others think, under several classes.

Attentive raters have a slope near 1, at any of several noise levels. The rest have a habit. The classes'
shares are learned from the board, apart for raters with few votes and with many.
"""

import enum
import math
from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask, Singles
from reputation.kernels.compiled import compiled, compiler, in_place
from reputation.methods import constants
from reputation.methods.fit import Flag
from reputation.methods.ratings.calibrated.crowd import Crowd
from reputation.methods.statistics import ramp
from reputation.methods.votes import Votes, span


class Habit(enum.IntEnum):
    """The classes. Those from `ATTENTIVE` on are the noise levels."""

    CONSTANT = 0
    EXTREME = 1
    SCATTERED = 2
    UNIFORM = 3
    CONTRARY = 4
    ATTENTIVE = 5


class Attention(NamedTuple):
    """Each is per rater, and all but the first are probabilities."""

    judged_on: Floats | Ints
    """How many votes."""
    random: Floats
    constant: Floats
    contrary: Floats

    @property
    def attentive(self) -> Floats:
        attentive: Floats = 1 - self.random - self.constant - self.contrary
        return attentive.clip(1e-4)

    def flags(self, votes: Votes) -> Ints:
        """The likeliest habit, where the rater surely has one and its name is true of their votes."""
        count, flags = self.judged_on, np.zeros(len(self.random), np.uint8)
        sure = np.flatnonzero((self.attentive < 1 - constants.SURE) & (count >= constants.FEWEST_TO_FLAG))
        same = np.empty(len(sure))
        _share_the_same(votes, sure, same)
        true = [same >= constants.MOSTLY_SAME, self.contrary[sure] > 0.5, self.random[sure] > 0.5]
        flags[sure] = np.select(true, [Flag.CONSTANT, Flag.CONTRARY, Flag.RANDOM])
        return flags


def judge_attention(votes: Votes, crowd: Crowd, recency: Singles | None, trusted: Mask) -> Attention:
    """An old vote may have been right in its day, so it is evidence only as far as its `recency` goes."""
    count = votes.experience if recency is None else np.add.reduceat(recency, votes.start[:-1], dtype=float)
    stratum = np.searchsorted(constants.STRATA, count, side="right").astype(np.uint8)
    ends = np.bincount(stratum, minlength=len(constants.STRATA) + 1).cumsum()
    raters = np.argsort(stratum, kind="stable")[ends[0] :]
    moments = _moments(votes, recency, raters, crowd.cavities.quality, crowd.board.qualities.mean)
    likelihood = _likelihood(moments, crowd, votes.step)
    prior = np.array([constants.HABIT_SHARE] * Habit.ATTENTIVE + [*constants.NOISE_SHARES])
    _classify(likelihood, ends - ends[0], prior / prior.sum())
    chances = np.zeros((3, len(stratum)))
    chances[:, raters] = np.add.reduceat(likelihood[: Habit.ATTENTIVE], [0, Habit.EXTREME, Habit.CONTRARY])
    chances[:, trusted] = 0
    constant, random, contrary = chances * ramp(len(votes.item) - votes.n_items, constants.OVERLAP_RAMP)
    return Attention(count, random * (1 - _faction(votes, random, crowd)), constant, contrary)


def _classes(crowd: Crowd, step: float) -> Floats:
    """A row per class: the means and variances of its slope and of its bias, and its noise."""
    (centre, items), (_, raters), noise = crowd.board[:3]
    slopes, middle = constants.SLOPE_SPREAD**2, 0.5 - centre
    # With less noise than this, the density would give one step a chance above 1.
    least, steady = step**2 / math.tau, max(step, constants.SAME_WITHIN) ** 2 / math.tau
    habits = {
        Habit.UNIFORM: (0, 0, middle, 0, 1 / 12 + step / 6),
        Habit.EXTREME: (0, 0, middle, 0, 1 / 4),
        Habit.SCATTERED: (0, 0, 0, raters + items, max(noise + items, least)),
        Habit.CONSTANT: (0, 0, 0, 1 / 12, steady),
        Habit.CONTRARY: (-1, slopes, 0, raters + 4 * middle**2, max(noise, least)),
    }
    attentive = [(1, slopes, 0, raters, max(noise * level, least)) for level in constants.NOISE_LEVELS]
    return np.array([habits[habit] for habit in sorted(habits)] + attentive)


def _faction(votes: Votes, random: Floats, crowd: Crowd) -> float:
    """How far the seemingly random raters agree with each other, and so have a taste of their own."""
    sums = np.zeros((votes.n_items, 5))
    _add_deviations(votes, random, sums)
    weight, weight_squares, total, squares, fourths = sums.T
    covariance = np.sum(total**2 - squares) - 2 * np.sqrt(2 * max(np.sum(squares**2 - fourths), 0))
    pairs = np.sum(weight**2 - weight_squares) + 1e-9
    return float(np.clip(covariance / pairs / crowd.board.qualities.variance / constants.FACTION, 0, 1))


@compiled
def _moments(votes: Votes, recency: Singles | None, raters: Ints, quality: Singles, centre: float) -> Singles:
    """A column per rater: the count, means and centred products of qualities x and their levels y."""
    moments = np.empty((6, len(raters)), np.float32)
    for column, rater in enumerate(raters):
        n = x = y = xx = xy = yy = 0.0
        for vote in range(votes.start[rater], votes.start[rater + 1]):
            theirs, own = quality[vote] - centre, votes.level[vote] - centre
            w = 1.0 if recency is None else recency[vote]
            n, x, y = n + w, x + w * theirs, y + w * own
            xx, xy, yy = xx + w * theirs**2, xy + w * theirs * own, yy + w * own**2
        for row, moment in enumerate((n, x / n, y / n, xx - x * x / n, xy - x * y / n, yy - y * y / n)):
            moments[row, column] = moment
    return moments


def _likelihood(moments: Singles, crowd: Crowd, step: float) -> Singles:
    """Of each rater in each class, relative to their likeliest, with slope and bias integrated out.

    From `UNIFORM` on, a class's noise is only roughly its members', so votes past the first `NOISE_VOTES`
    are judged at the rater's own. Otherwise a long record would be classed by its spread alone.
    """
    n, classes = moments[0], _classes(crowd, step)
    at_own = n * n / (n + np.float32(constants.NOISE_VOTES))
    exponent, factor, variance = _weigh_classes(moments, n - at_own, classes)
    variance = variance[Habit.UNIFORM :]
    own = variance.clip(np.float32(classes[Habit.CONSTANT, -1]))
    exponent[Habit.UNIFORM :] -= at_own / 2 * (np.log(own) + variance / own)
    exponent -= exponent.max(axis=0)
    likelihood: Singles = np.exp(exponent.clip(-40, out=exponent), out=exponent) * factor
    return likelihood


@compiled
def _weigh_classes(moments: Singles, at_class: Singles, classes: Floats) -> tuple[Singles, Singles, Singles]:
    """The likelihood's exponent and factor, and the variance of the errors, for each class and rater."""
    exponent, factor, variance = np.empty((3, len(classes), moments.shape[1]), np.float32)
    for each in range(len(classes)):
        slope, slopes, bias, biases, noise = classes[each]
        log_noise = math.log(noise)
        for rater in range(moments.shape[1]):
            n, x, y = moments[0, rater], moments[1, rater], moments[2, rater]
            xx, xy, yy = moments[3, rater], moments[4, rater], moments[5, rater]
            widened, of_mean = noise + slopes * xx, biases + noise / n + slopes * x * x
            steeper = slopes * (xy - slope * xx) / widened
            squares = yy - 2 * slope * xy + slope**2 * xx - steeper * (xy - slope * xx)
            # However slopes may vary, one near 0 does not follow the items.
            shortfall = abs(slope) * max(constants.LEAST_SLOPE - slope * (slope + steeper), 0.0)
            judged = n if each < Habit.UNIFORM.value else at_class[rater]
            misfit = judged * squares / n / noise + (judged - 2) * log_noise
            misfit += (y - slope * x - bias) ** 2 / of_mean + shortfall**2 * xx / noise
            exponent[each, rater], variance[each, rater] = -misfit / 2, squares / n
            factor[each, rater] = 1 / math.sqrt(widened * of_mean)
    return exponent, factor, variance


@compiler(fastmath=True)
def _classify(likelihood: Singles, start: Ints, prior: Floats) -> None:
    """Learn each stratum's shares of the classes, and turn the likelihoods into probabilities."""
    for stratum in range(len(start) - 1):
        shares, total = prior.copy(), np.empty(start[stratum + 1] - start[stratum], np.float32)
        for done in range(constants.SHARE_ROUNDS + 1):
            shares[Habit.CONSTANT.value], total[:] = constants.CONSTANT_SHARE, 0
            for each in range(len(shares)):
                row, share = likelihood[each][span(start, stratum)], np.float32(shares[each])
                for rater in range(len(total)):
                    total[rater] += share * row[rater]
            for each in range(len(shares)):
                row, support = likelihood[each][span(start, stratum)], 0.0
                for rater in range(len(total)):
                    support += row[rater] / total[rater]
                for rater in range(len(total) if done == constants.SHARE_ROUNDS else 0):
                    row[rater] *= shares[each] / total[rater]
                imagined = constants.IMAGINED_RATERS
                shares[each] = (shares[each] * support + imagined * prior[each]) / (len(total) + imagined)


@in_place
def _add_deviations(votes: Votes, weight: Floats, sums: Floats) -> None:
    """Per item: powers of the raters' weights, and of their weighted distances from their own means."""
    for rater in range(len(weight)):
        first, last, mean = votes.start[rater], votes.start[rater + 1], 0.0
        if weight[rater] > 1e-3:
            for vote in range(first, last):
                mean += votes.level[vote] / (last - first)
            for vote in range(first, last):
                gap = weight[rater] * (votes.level[vote] - mean)
                for column, term in enumerate((weight[rater], weight[rater] ** 2, gap, gap**2, gap**4)):
                    sums[votes.item[vote], column] += term


@in_place
def _share_the_same(votes: Votes, raters: Ints, same: Floats) -> None:
    """The share of each rater's votes that are near their commonest, by Boyer and Moore's (1991) count."""
    for place, rater in enumerate(raters):
        levels, commonest, lead, near = votes.level[span(votes.start, rater)], 0.0, 0, 0
        for level in levels:
            commonest = commonest if lead else level
            lead += 1 if abs(level - commonest) < constants.SAME_WITHIN / 2 else -1
        for level in levels:
            near += abs(level - commonest) < constants.SAME_WITHIN / 2
        same[place] = near / len(levels)
