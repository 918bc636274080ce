"""The crowd's reading: level = quality + bias + noise, with every account counting alike.

This is the usual mixed model, fitted by belief propagation. Each vote is compared only with what the other
votes say of its item and of its rater, so nobody gains by agreeing with themselves.
"""

from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.kernels.compiled import compiled, in_place, summing
from reputation.methods.constants import CROWD_SWEEPS, EFFORT, IMAGINED_VARIANCE, LONE_RAMP, MOST_ALLOWANCE
from reputation.methods.ratings.calibrated.population import (
    PRECISION,
    PULL,
    Population,
    learn,
    learn_qualities,
    posterior,
)
from reputation.methods.statistics import ramp
from reputation.methods.votes import Votes, per_item, weighted_mean


class Cavities(NamedTuple):
    """What the other votes say of each vote's item and rater."""

    quality: Singles
    bias: Singles
    quality_doubt: Singles
    bias_doubt: Singles
    """Variances."""


def sweeps(size: int, limits: tuple[int, int]) -> int:
    """A fit never stops on a test of convergence, so that it depends smoothly on the votes alone."""
    return min(max(EFFORT * limits[0] // size, limits[0]), limits[1])


class _Board(NamedTuple):
    qualities: Population
    biases: Population
    noise: float
    precision: float
    """Of any one vote, about its item."""
    mean_bias: float
    """Over the votes. It stays in the qualities, which so keep the level of the plain mean."""


class Crowd:
    def __init__(self, votes: Votes, weight: Singles, typical_weight: Floats | None) -> None:
        """`typical_weight` is that of each item's votes, if any was given one or has faded."""
        self.typical_weight = typical_weight
        self._votes, self.cavities = votes, Cavities(*np.zeros((4, len(weight)), np.float32))
        total = weight.sum(dtype=float)
        centre = weighted_mean(votes.level, weight)
        spread = np.sum(weight * (votes.level - np.float32(centre)) ** 2, dtype=float) + IMAGINED_VARIANCE
        self.usual = usual = (spread / total + votes.step**2 / 12) / 3
        """At first, items, raters and noise each get a third of the variance."""
        self.board = _Board(Population(centre, usual), Population(0.0, usual), usual, 1 / (2 * usual), 0.0)
        self.items, self.raters = np.empty((votes.n_items, 2)), np.empty((len(votes.experience), 2))
        """Beliefs about qualities and biases."""
        self.lone = ramp(np.add.reduceat(weight, votes.start[:-1], dtype=float).max() / total, LONE_RAMP)
        """How far the board is one judge's, who is then taken at their word."""
        self.refit(weight)

    def refit(self, weight: Singles) -> None:
        """Go on from the last fit, with new weights for the votes."""
        self.standing = standing_of(self._votes, weight)
        beliefs, rounds = (self.items, self.raters, self.standing), sweeps(len(weight), CROWD_SWEEPS)
        self.board = _fit(
            self._votes,
            weight,
            self.typical_weight,
            self.board,
            self.usual,
            self.lone,
            rounds,
            self.cavities,
            *beliefs,
        )

    @property
    def bias(self) -> Floats:
        """Each rater's, relative to the average vote's."""
        mean, variance = self.board.biases
        bias: Floats = (mean + variance * self.raters[:, PULL]) / (1 + variance * self.raters[:, PRECISION])
        return bias - self.board.mean_bias

    def excess_allowance(self, weight: Singles) -> Floats:
        """How far each item's allowance for its raters' biases goes beyond what can be believed.

        It is no more than if every corrected vote stayed on the scale, nor than chance explains. Otherwise
        an account could make itself look harsh, and have its top mark count for more than the top.
        """
        votes, allowance = self._votes, np.float32(self.board.mean_bias) - self.cavities.bias
        on_scale = (votes.level + allowance).clip(0, 1) - votes.level
        count = self.items[:, PRECISION] / self.board.precision
        full, least = (per_item(votes, weight * each) / count for each in (allowance, on_scale))
        chance = MOST_ALLOWANCE * np.sqrt(weighted_mean(allowance**2, weight) / count)
        excess: Floats = full - np.clip(full, least.clip(-chance, 0), least.clip(0, chance))
        return excess

    def beliefs(self, vote: Ints) -> Floats:
        """What each of some votes would add to its item's belief, at full weight."""
        level = self._votes.level[vote] - self.cavities.bias[vote].astype(float) + self.board.mean_bias
        return self.board.precision * np.column_stack([np.ones(len(vote)), level])


@compiled
def standing_of(votes: Votes, weight: Singles) -> Floats:
    """Each rater's heaviest weight. Their bias rests on weights relative to it, so a spammer has one too."""
    standing = np.zeros(len(votes.experience))
    for vote, rater in enumerate(votes.rater):
        standing[rater] = max(standing[rater], weight[vote])
    return standing


@compiled
def _fit(
    votes: Votes,
    weight: Singles,
    typical_weight: Floats | None,
    board: _Board,
    usual: float,
    lone: float,
    rounds: int,
    cavities: Cavities,
    items: Floats,
    raters: Floats,
    standing: Floats,
) -> _Board:
    qualities, biases, noise, precision, mean_bias = board
    _hear_items(votes, weight, cavities.bias, precision, mean_bias, items)
    for _ in range(rounds):
        qualities = learn_qualities(items, typical_weight, qualities, usual)
        _hear_raters(
            votes,
            weight,
            _Board(qualities, biases, noise, precision, mean_bias),
            items,
            standing,
            cavities,
            raters,
        )
        biases = learn(raters, standing, biases, usual / 10)
        total, squares, freedom, doubt, bias = _judge(
            votes, weight, biases, noise, raters, standing, cavities
        )
        learned = (squares + usual / 10) / (freedom + 1)
        noise = max(learned + lone * (usual / 10 - learned), votes.step**2 / 24)
        precision, mean_bias = 1 / (noise + doubt / total), bias / total
        _hear_items(votes, weight, cavities.bias, precision, mean_bias, items)
    return _Board(
        learn_qualities(items, typical_weight, qualities, usual), biases, noise, precision, mean_bias
    )


@in_place
def _hear_items(
    votes: Votes, weight: Singles, bias: Singles, precision: float, mean_bias: float, items: Floats
) -> None:
    for item in range(len(items)):
        items[item, PRECISION] = items[item, PULL] = 0
    for vote, item in enumerate(votes.item):
        items[item, PRECISION] += precision * weight[vote]
        items[item, PULL] += precision * weight[vote] * (mean_bias + votes.level[vote] - bias[vote])


@summing
def _hear_raters(
    votes: Votes,
    weight: Singles,
    board: _Board,
    items: Floats,
    standing: Floats,
    cavities: Cavities,
    raters: Floats,
) -> None:
    """Renew what the others say of each vote's item, and add up how far each rater is from that."""
    for rater in range(len(raters)):
        raters[rater, PRECISION] = raters[rater, PULL] = 0
    for vote in range(len(weight)):
        item, rater, own = votes.item[vote], votes.rater[vote], board.precision * weight[vote]
        cavities.quality[vote], cavities.quality_doubt[vote] = posterior(
            board.qualities,
            items[item, PRECISION] - own,
            items[item, PULL] - own * (board.mean_bias + votes.level[vote] - cavities.bias[vote]),
        )
        told = weight[vote] / (standing[rater] * (board.noise + cavities.quality_doubt[vote]))
        raters[rater, PRECISION] += told
        raters[rater, PULL] += told * (votes.level[vote] - cavities.quality[vote])


@summing
def _judge(
    votes: Votes,
    weight: Singles,
    biases: Population,
    noise: float,
    raters: Floats,
    standing: Floats,
    cavities: Cavities,
) -> tuple[float, float, float, float, float]:
    """Renew what each rater's other votes say of their bias.

    Returns the weight, the two sums whose ratio is the noise, and the sums of the biases' doubts and means.
    """
    total = squares = freedom = all_doubt = all_bias = 0.0
    for vote in range(len(weight)):
        rater, own = votes.rater[vote], np.float64(weight[vote])
        gap, variance = votes.level[vote] - cavities.quality[vote], noise + cavities.quality_doubt[vote]
        told = own / (standing[rater] * variance)
        bias, doubt = posterior(biases, raters[rater, PRECISION] - told, raters[rater, PULL] - told * gap)
        cavities.bias[vote], cavities.bias_doubt[vote], share = bias, doubt, noise / (variance + doubt)
        total, squares, freedom = (
            total + own,
            squares + own * (share * (gap - bias)) ** 2,
            freedom + own * share,
        )
        all_doubt, all_bias = all_doubt + own * doubt, all_bias + own * bias
    return total, squares, freedom, all_doubt, all_bias
