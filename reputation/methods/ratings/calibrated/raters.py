"""What the model makes of each rater, given the chance that they are in each class."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from reputation.arrays import Floats, Ints
from reputation.compiled import in_place
from reputation.methods.fit import Flag
from reputation.methods.ratings.calibrated.classes import NO_SLOPE_NOISE, Habit, classes_for
from reputation.methods.ratings.calibrated.lanes import WIDTH, load, spread, total
from reputation.methods.ratings.calibrated.votes import Singles

SURE, FEWEST_TO_FLAG = 0.9, 5


@dataclass(frozen=True)
class Traits:
    """Each is per rater, and an average over their classes."""

    attention: Floats
    laziness: Floats
    """The chances of following the items, and of giving them all much the same."""
    precision: Floats
    """What one of their ratings tells of an item."""
    noise: Floats
    random: Floats
    constant: Floats
    contrary: Floats

    def reputation(self, ratings: Floats) -> Floats:
        """A half for a rater as precise as the board's average rating, and 0 for one who tells nothing."""
        usual = np.sum(ratings * self.attention) / np.sum(ratings * self.attention * self.noise**2 + 1e-30)
        return self.attention * self.precision / (self.precision + self.attention * usual + 1e-30)

    def flags(self, count: Ints) -> Ints:
        flags = np.zeros(len(count), np.uint8)
        blind = (self.random + self.constant + self.contrary > SURE) & (count >= FEWEST_TO_FLAG)
        likeliest = np.argmax([self.random[blind], self.constant[blind], self.contrary[blind]], axis=0)
        flags[blind] = np.array([Flag.RANDOM, Flag.CONSTANT, Flag.CONTRARY])[likeliest]
        return flags


def traits_of(membership: Singles, step: float) -> Traits:
    table = _class_traits(step)
    expected = np.empty((len(table), len(membership)))
    _expect(membership, table, expected)
    return Traits(*expected)


@lru_cache
def _class_traits(step: float) -> Singles:
    """A row for each of `Traits`, and a column for each class."""
    classes = classes_for(step)
    slope, noise, normal = classes.slope, classes.noise, len(classes.slope)
    steady = (slope == 0) & (noise <= np.float32(NO_SLOPE_NOISE[0]))
    precision = np.maximum(slope, 0) ** 2 / (noise**2 + step**2 / 12)
    table = np.zeros((7, len(classes.prior)), np.float32)
    table[:, :normal] = [slope > 0, slope == 0, precision, noise, (slope == 0) & ~steady, steady, slope < 0]
    table[:, normal + Habit.UNIFORM] = [0, 0, 0, 12**-0.5, 1, 0, 0]
    table[:, normal + Habit.EXTREME] = [0, 0, 0, 0.5, 1, 0, 0]
    table[:, normal + Habit.CONSTANT] = [0, 1, 0, 0, 0, 1, 0]
    return table


@in_place
def _expect(membership: Singles, table: Singles, expected: Floats) -> None:
    for rater in range(len(membership)):
        for trait in range(len(table)):
            terms = spread(0)
            for block in range(table.shape[1] // WIDTH):
                terms += load(table[trait], block) * load(membership[rater], block)
            expected[trait, rater] = total(terms)
