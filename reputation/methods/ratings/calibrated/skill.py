"""The skilled reading: each rater rounds `slope * quality + bias + noise` to a step, and counts by precision.

It is fitted by expectation propagation (Minka 2001), starting from the crowd's reading. A rater is taken to
be more precise than the typical one only as far as their other votes are nearer this reading than the
crowd's. Copying the public mean therefore earns nothing. Qualities here are measured from the board's centre.
"""

import math

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Singles
from reputation.methods import constants
from reputation.methods.ratings.calibrated.crowd import Crowd, sweeps
from reputation.methods.ratings.calibrated.population import (
    PRECISION,
    PULL,
    Population,
    learn,
    learn_qualities,
)
from reputation.methods.ratings.calibrated.propagation import TO_ITEM, Board, Propagation
from reputation.methods.ratings.calibrated.rounding import GRID, expected_levels, follow_curve
from reputation.methods.statistics import Z_90
from reputation.methods.votes import Votes, weighted_mean


class Skill:
    def __init__(self, votes: Votes, crowd: Crowd, weight: Singles) -> None:
        state, step, plain = Propagation(votes, crowd, weight), votes.step, crowd.board
        noise = max(plain.noise - step**2 / 12, plain.noise / 4)
        board = Board(
            centre=plain.qualities.mean,
            qualities=Population(0.0, plain.qualities.variance),
            biases=Population(0.0, plain.biases.variance),
            noise=noise,
            crowd_noise=noise,
            bias_doubt=1 / plain.precision - plain.noise,
            tolerance=constants.TOLERANCE * crowd.cavities.quality_doubt.mean(dtype=float),
        )
        for _ in range(sweeps(len(weight), constants.SKILL_SWEEPS)):
            means = state.sweep(board)
            board = board._replace(
                qualities=learn_qualities(state.items, crowd.typical_weight, board.qualities, crowd.usual),
                biases=learn(
                    state.beliefs.bias, state.beliefs.standing, board.biases, constants.FINEST_STEP**2
                ),
                noise=math.exp(means.log_noise),
                bias_doubt=means.doubt,
            )
        self.items, self._message, self._qualities, self._step = (
            state.items,
            state.beliefs.message,
            board.qualities,
            step,
        )
        self.noise = np.sqrt(state.beliefs.raters["noise"])
        self.precision = state.beliefs.precision / np.float32(means.precision)
        """Per vote, relative to the average one's."""

        slope = means.trusted_slope / means.precision
        scatter = math.exp(means.trusted_log_noise / means.precision) + board.biases.variance
        doubt = np.mean(1 / (self.items[:, PRECISION] + 1 / board.qualities.variance))
        opinions = board.centre + means.bias + slope * GRID
        self._curve = expected_levels(opinions, scatter, slope**2 * doubt, step)
        self.prediction = follow_curve(state.beliefs.quality, self._curve)
        """Per vote: its item's score, by the other votes."""
        # As far as raters have biases, skill cannot say where the board's level is, so it keeps the crowd's.
        gap = weighted_mean(crowd.cavities.quality - self.prediction, weight)
        gap *= board.biases.variance / (board.biases.variance + gap**2)
        self._curve += gap
        self.prediction += gap

    def scores(self, items: Floats, odd: Floats) -> Floats:
        """Rows of scores, low ends and high ends: what a trusted rater thinks, before rounding."""
        # An odd item may be anywhere on the scale, whose own variance is at most a quarter.
        prior = (1 - odd) / self._qualities.variance + odd / max(self._qualities.variance, 1 / 4)
        doubt = 1 / (items[:, PRECISION] + prior)
        quality = doubt * (items[:, PULL] + prior * self._qualities.mean)
        reach = np.sqrt(doubt + (constants.FINEST_READING * self._step) ** 2)
        rows: Floats = np.interp(quality + np.outer([0, -Z_90, Z_90], reach), GRID, self._curve)
        return rows

    def beliefs(self, vote: Ints) -> Floats:
        """What each of some votes would add to its item's belief, at full weight."""
        return self._message[vote, TO_ITEM : TO_ITEM + 2].astype(float)
