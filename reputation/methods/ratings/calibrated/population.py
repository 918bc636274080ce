"""The normal population that items' qualities, or raters' biases, are drawn from.

What the data say of one member is a *belief*: a row of a precision and a pull, which is the precision times
the mean. Independent beliefs combine by adding.
"""

from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats
from reputation.kernels.compiled import compiled, inlined, summing

PRECISION, PULL = 0, 1


class Population(NamedTuple):
    mean: float
    variance: float


@inlined
def posterior(population: Population, precision: float, pull: float) -> tuple[float, float]:
    """The mean and variance of one member."""
    narrowing = 1 / (1 + population.variance * precision)
    return narrowing * (population.mean + population.variance * pull), narrowing * population.variance


@summing
def learn(belief: Floats, weight: Floats, guess: Population, usual: float) -> Population:
    """Three steps of MacKay's (1992) fixed point. One imagined member is `usual` from the mean, squared."""
    mean, variance = guess
    for _ in range(3):
        pull = determined = squares = 0.0
        for each in range(len(belief)):
            narrowing = variance / (1 + variance * belief[each, PRECISION])
            gap = narrowing * (belief[each, PULL] - mean * belief[each, PRECISION])
            determined += weight[each] * narrowing * belief[each, PRECISION]
            pull += weight[each] * gap
            squares += weight[each] * gap * gap
        mean += pull / (determined + 1e-9)
        variance = (squares + usual) / (determined + 1)
    return Population(mean, variance)


@compiled
def learn_qualities(
    items: Floats, typical_weight: Floats | None, guess: Population, usual: float
) -> Population:
    """Light votes say less of their item, but scatter no more than others do.

    Taken at their weights, they would make all items seem alike. So such an item counts for less instead.
    """
    if typical_weight is None:
        return learn(items, np.ones(len(items)), guess, usual)
    return learn(items / typical_weight.reshape(-1, 1), np.minimum(typical_weight, 1), guess, usual)
