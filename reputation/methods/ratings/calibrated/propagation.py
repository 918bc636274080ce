"""Learn the items, the raters and the board's populations of both, in turns."""

import numpy as np

from reputation.arrays import Floats
from reputation.compiled import compiler, in_place
from reputation.methods.ratings.calibrated.average import Average
from reputation.methods.ratings.calibrated.classes import STRATA, Classes, learn_shares
from reputation.methods.ratings.calibrated.sweep import (
    PRECISION,
    PULL,
    Beliefs,
    Normal,
    Population,
    Raters,
    Scratch,
    sweep,
)
from reputation.methods.ratings.calibrated.votes import Singles, Votes

SWEEPS = 5
"""More gain next to no accuracy. With always as many, from one start, a fit depends on the ratings alone."""
USUAL_QUALITY, USUAL_BIAS = Normal(0.5, 0.06), Normal(0.0, 1e-6)
"""Priors, each worth one item or rater. That of biases is tiny, for boards that have none."""
FIRST_BIAS, FIRST_DOUBT = Normal(0.0, 0.005), 0.01


def propagate(
    votes: Votes, say: Floats, classes: Classes, habits: Singles, plain: Average
) -> tuple[Beliefs, Population]:
    raters = Raters(say, STRATA.searchsorted(votes.per_rater, side="right"), habits)
    beliefs, scratch = _blank(votes, classes)
    _take_at_their_word(votes, say, 1 / (plain.within + FIRST_DOUBT), beliefs)
    quality, bias = Normal(plain.centre, plain.within / plain.strength + FIRST_DOUBT), FIRST_BIAS
    shares = np.tile(classes.prior, (len(STRATA) + 1, 1))
    for _ in range(SWEEPS):
        population, tally = Population(quality, bias, shares.astype(np.float32)), np.zeros(shares.shape)
        sweep(votes, raters, classes, population, beliefs.quality.copy(), beliefs, scratch, tally)
        shares = learn_shares(tally, shares, classes)
        quality = Normal(*_learn_normal(beliefs.quality, quality, USUAL_QUALITY))
        bias = Normal(*_learn_normal(beliefs.bias, bias, USUAL_BIAS))
    return beliefs, population._replace(quality=quality, bias=bias)


def _blank(votes: Votes, classes: Classes) -> tuple[Beliefs, Scratch]:
    count, normal = votes.per_rater, len(classes.slope)
    beliefs = Beliefs(
        np.zeros((votes.n_items, 2)),
        np.zeros((len(count), 2)),
        np.zeros((len(votes.item), 4), np.float32),
        np.empty((len(count), len(classes.prior)), np.float32),
    )
    rise, bend = np.empty((2, count.max(), normal), np.float32)
    return beliefs, Scratch(np.empty((len(rise), 4)), rise, bend, np.empty(normal))


@in_place
def _take_at_their_word(votes: Votes, say: Floats, precision: float, beliefs: Beliefs) -> None:
    for rater in range(len(say)):
        for vote in range(votes.start[rater], votes.start[rater + 1]):
            beliefs.message[vote, PRECISION] = say[rater] * precision
            beliefs.message[vote, PULL] = say[rater] * precision * votes.value[vote]
            for column in (PRECISION, PULL):
                beliefs.quality[votes.item[vote], column] += beliefs.message[vote, column]


@compiler(fastmath=True, _nrt=False)
def _learn_normal(belief: Floats, guess: Normal, usual: Normal) -> tuple[float, float]:
    """The mean and variance of the population behind some beliefs, by MacKay's (1992) fixed point."""
    mean, variance = guess
    for _ in range(3):
        pull = precision = squares = 0.0
        for each in range(len(belief)):
            discount = 1 / (1 + variance * belief[each, PRECISION])
            pull += discount * belief[each, PULL]
            precision += discount * belief[each, PRECISION]
            squares += (variance * discount * (belief[each, PULL] - mean * belief[each, PRECISION])) ** 2
        mean = (variance * pull + usual.mean) / (variance * precision + 1)
        variance = (squares + usual.variance) / (variance * precision + 1)
    return mean, variance
