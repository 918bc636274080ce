"""What the model makes of each rater, given the chance that they are in each class."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reputation.arrays import Floats, Ints
from reputation.compiled import in_place
from reputation.methods.fit import Flag
from reputation.methods.ratings.calibrated.classes import NO_SLOPE_NOISE, Classes, Habit
from reputation.methods.ratings.calibrated.lanes import WIDTH, accumulate, load, spread, total
from reputation.methods.ratings.calibrated.sweep import Beliefs, Population
from reputation.methods.ratings.calibrated.votes import Singles, Votes

SURE, FEWEST_TO_FLAG = 0.9, 5


@dataclass(frozen=True)
class Traits:
    """Each is per rater."""

    attention: Floats
    """The chance that their ratings follow the items."""
    precision: Floats
    """What one of their ratings tells of an item, relative to the audience's average."""
    reputation: Floats
    """A half for the audience's typical precision, and 0 for a rater who tells nothing."""
    noise: Floats
    bias: Floats
    flags: Ints


class Audience(NamedTuple):
    """The attentive raters, each weighed by their number of ratings."""

    share: Floats
    """Per normal class."""
    bias: float


def judge_raters(
    votes: Votes, say: Floats, beliefs: Beliefs, population: Population, classes: Classes
) -> tuple[Traits, Audience]:
    count, tally = votes.per_rater, np.full(len(classes.prior), 1e-9)
    ratings = say * count
    _tally(beliefs.membership, ratings, tally)
    heeded = tally[: len(classes.slope)] * classes.attentive
    share = heeded / heeded.sum()
    table = _class_traits(classes, share)
    expected = np.empty((len(table), len(count)), np.float32)
    _expect(beliefs.membership, table, expected)
    attention, precision, reputation, noise, habitual = expected[:5].astype(float)

    bias, _ = population.bias.updated(beliefs.bias)
    audience = Audience(share, np.sum(ratings * attention * bias) / heeded.sum())
    # A habit has no bias in the model, so there the rater's own mean stands in.
    own_mean = np.add.reduceat(votes.value, votes.start[:-1], dtype=float) / count
    leaning = own_mean - np.sum(own_mean * ratings) / ratings.sum()
    bias += habitual * (leaning - bias) - (1 - habitual) * audience.bias
    return Traits(attention, precision, reputation, noise, bias, _flags(expected[5:], count)), audience


def _class_traits(classes: Classes, audience: Floats) -> Singles:
    """A column per class. The rows are attention, precision, reputation, noise, habit, and each flag."""
    slope, precision, normal = classes.slope, classes.precision, len(classes.slope)
    typical = np.exp(np.sum(audience * np.log(precision + 1e-30)))
    steady = (slope == 0) & (classes.noise <= np.float32(NO_SLOPE_NOISE[0]))
    table = np.zeros((8, len(classes.prior)), np.float32)
    table[:2, :normal] = classes.attentive, precision / np.sum(audience * precision)
    table[2:4, :normal] = precision / (precision + typical), classes.noise
    table[5:, :normal] = (slope == 0) & ~steady, steady, slope < 0
    table[3:, normal + Habit.UNIFORM] = 12**-0.5, 1, 1, 0, 0
    table[3:, normal + Habit.EXTREME] = 0.5, 1, 1, 0, 0
    table[3:, normal + Habit.CONSTANT] = 0, 1, 0, 1, 0
    return table


def _flags(chances: Singles, count: Ints) -> Ints:
    """A rater who surely ignores or opposes the items gets the likeliest flag."""
    flags = np.zeros(len(count), np.uint8)
    flagged = (chances.sum(axis=0) > SURE) & (count >= FEWEST_TO_FLAG)
    flags[flagged] = np.array([Flag.RANDOM, Flag.CONSTANT, Flag.CONTRARY])[chances[:, flagged].argmax(axis=0)]
    return flags


@in_place
def _tally(membership: Singles, ratings: Floats, tally: Floats) -> None:
    for rater in range(len(ratings)):
        for block in range(len(tally) // WIDTH):
            accumulate(tally, block, ratings[rater] * load(membership[rater], block))


@in_place
def _expect(membership: Singles, table: Singles, expected: Singles) -> None:
    for rater in range(len(membership)):
        for trait in range(len(table)):
            terms = spread(0)
            for block in range(table.shape[1] // WIDTH):
                terms += load(table[trait], block) * load(membership[rater], block)
            expected[trait, rater] = total(terms)
