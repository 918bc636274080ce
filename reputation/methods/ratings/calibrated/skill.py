"""The skilled reading: each rater rounds `quality + bias + noise` to a step, and counts by their precision.

It is fitted by expectation propagation (Minka 2001), starting from the crowd's reading. A rater is taken to
be more precise than the typical one only as far as their other votes are nearer this reading than the
crowd's. Copying the public mean therefore earns nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Records, Singles
from reputation.kernels.compiled import compiled, inlined, summing
from reputation.methods import constants
from reputation.methods.ratings.calibrated.crowd import Cavities, Crowd, standing_of, sweeps
from reputation.methods.ratings.calibrated.population import PRECISION, PULL, Population, learn, posterior
from reputation.methods.ratings.calibrated.rounding import GRID, expected_levels, follow_curve, rounded
from reputation.methods.statistics import Z_90, ramp
from reputation.methods.votes import Votes

BLOCK = 256
"""So many votes are rounded at once: enough for vector instructions, and few enough for the cache."""
TO_ITEM, TO_RATER = 0, 2
"""Where a vote's two beliefs start in its row of messages. Both are kept as if it had full weight."""
_RATER = np.dtype(
    [
        (name, "<f8")
        for name in (
            "noise",
            "typical",
            "own_miss",
            "crowd_miss",
            "squares",
            "freedom",
            "weight",
            "precision",
            "granted",
        )
    ]
)
"""A rater's variance, the least that they are granted without proof, and then sums over their votes: of
`_miss` by each reading, and the rest by weight."""


class _Board(NamedTuple):
    qualities: Population
    biases: Population
    noise: float
    """The geometric mean of the raters' variances."""
    crowd_noise: float
    """Their arithmetic mean, which is what to expect of a stranger."""
    bias_doubt: float
    """The mean variance of what a vote's rater is known to add to it."""
    tolerance: float
    """The squared error within which the two readings are as good as each other."""


class _Beliefs(NamedTuple):
    message: Singles
    quality: Singles
    precision: Singles
    """Per vote: its messages, what the other votes say of its item, and how much it tells."""
    raters: Records
    bias: Floats
    standing: Floats


class _Block(NamedTuple):
    """Some votes' expected opinions, judged with their raters' own noise and with the noise granted them."""

    opinion: Floats
    doubt: Floats
    """About the bias."""
    own_variance: Floats
    own_rise: Floats
    own_bend: Floats
    variance: Floats
    rise: Floats
    bend: Floats


class Skill:
    def __init__(self, votes: Votes, crowd: Crowd, weight: Singles) -> None:
        step, size, total, plain = votes.step, len(weight), weight.sum(dtype=float), crowd.board
        of_votes = np.empty((size, 4), np.float32), *np.empty((2, size), np.float32)
        of_raters = (
            np.zeros(len(crowd.raters), _RATER),
            np.empty_like(crowd.raters),
            standing_of(votes, weight),
        )
        beliefs, every_item = _Beliefs(*of_votes, *of_raters), np.ones(votes.n_items)
        self.items = _start(votes, weight, crowd.cavities, plain.noise, plain.precision, beliefs)
        noise = max(plain.noise - step**2 / 12, plain.noise / 4)
        tolerance = constants.TOLERANCE * crowd.cavities.quality_doubt.mean(dtype=float)
        biases = Population(0.0, plain.biases.variance)
        board = _Board(plain.qualities, biases, noise, noise, 1 / plain.precision - plain.noise, tolerance)
        for _ in range(sweeps(size, constants.SKILL_SWEEPS)):
            _hear_raters(votes, weight, crowd.cavities, board, self.items, beliefs)
            self.items.fill(0)
            doubt = _judge(votes, weight, crowd.cavities, board, beliefs, self.items) / total
            bias, log_noise, precision, trusted_log_noise = (
                each / total for each in _learn_noise(votes, board, beliefs)
            )
            qualities = learn(self.items, every_item, board.qualities, crowd.usual)
            biases = learn(beliefs.bias, beliefs.standing, board.biases, constants.FINEST_STEP**2)
            board = _Board(qualities, biases, math.exp(log_noise), noise, doubt, tolerance)
        self._message, self._qualities, self._step = beliefs.message, board.qualities, step
        self.noise = np.sqrt(beliefs.raters["noise"])
        self.precision = beliefs.precision / np.float32(precision)
        """Per vote, relative to the average one's."""

        scatter = math.exp(trusted_log_noise / precision) + board.biases.variance
        self._curve = expected_levels(bias, scatter, self._doubt(self.items).mean(), step)
        self.prediction = follow_curve(beliefs.quality, self._curve)
        """Per vote: its item's score, by the other votes."""
        # As far as raters have biases, skill cannot say where the board's level is, so it keeps the crowd's.
        gap = np.sum(weight * (crowd.cavities.quality - self.prediction), dtype=float) / total
        gap *= board.biases.variance / (board.biases.variance + gap**2)
        self._curve += gap
        self.prediction += gap

    def scores(self, items: Floats) -> Floats:
        """Rows of scores, low ends and high ends: what a trusted rater thinks, before rounding."""
        doubt = self._doubt(items)
        quality = doubt * (items[:, PULL] + self._qualities.mean / self._qualities.variance)
        reach = np.sqrt(doubt + (constants.FINEST_READING * self._step) ** 2)
        return np.interp(quality + np.outer([0, -Z_90, Z_90], reach), GRID, self._curve)

    def beliefs(self, vote: Ints) -> Floats:
        """What each of some votes would add to its item's belief, at full weight."""
        return self._message[vote, TO_ITEM : TO_ITEM + 2].astype(float)

    def _doubt(self, items: Floats) -> Floats:
        return 1 / (items[:, PRECISION] + 1 / self._qualities.variance)


@compiled
def _start(
    votes: Votes, weight: Singles, crowd: Cavities, noise: float, precision: float, beliefs: _Beliefs
) -> Floats:
    """Take each vote at its word, and each noise from the distance to the crowd. Returns the items."""
    items = np.zeros((votes.n_items, 2))
    for vote in range(len(weight)):
        level, message, rater = (
            np.float64(votes.level[vote]),
            beliefs.message[vote],
            beliefs.raters[votes.rater[vote]],
        )
        told = 1 / (noise + crowd.quality_doubt[vote])
        message[TO_ITEM + PRECISION], message[TO_ITEM + PULL] = (
            precision,
            precision * (level - crowd.bias[vote]),
        )
        message[TO_RATER + PRECISION], message[TO_RATER + PULL] = told, told * level
        for part in range(2):
            items[votes.item[vote], part] += np.float64(weight[vote]) * message[TO_ITEM + part]
        rater.noise += (level - crowd.quality[vote] - crowd.bias[vote]) ** 2
        rater.crowd_miss += _miss(level, crowd.quality[vote] + crowd.bias[vote], votes.step)
    for each, rater in enumerate(beliefs.raters):
        count = votes.experience[each]
        variance = (rater.noise * (1 - 1 / count) + noise) / count
        rater.noise = max(variance - votes.step**2 / 12, variance / 4)
    return items


@inlined
def _miss(level: float, expected: float, step: float) -> float:
    """The squared distance from an expectation to the step that was chosen."""
    return max(abs(level - min(max(expected, 0.0), 1.0)) - step / 2, 0.0) ** 2


@summing
def _hear_raters(
    votes: Votes, weight: Singles, crowd: Cavities, board: _Board, items: Floats, beliefs: _Beliefs
) -> None:
    """Renew what the others say of each vote's item, and add up how far each rater is from that."""
    for each, rater in enumerate(beliefs.raters):
        stranger = max(board.crowd_noise - board.noise, 0) / math.sqrt(votes.experience[each])
        rater.typical = board.noise + stranger + board.bias_doubt
        beliefs.bias[each, PRECISION] = beliefs.bias[each, PULL] = 0
        rater.own_miss = rater.squares = rater.freedom = rater.weight = rater.precision = rater.granted = 0
    for vote in range(len(weight)):
        item, each, own, message = (
            votes.item[vote],
            votes.rater[vote],
            np.float64(weight[vote]),
            beliefs.message[vote],
        )
        beliefs.quality[vote], beliefs.precision[vote] = posterior(
            board.qualities,
            items[item, PRECISION] - own * message[TO_ITEM + PRECISION],
            items[item, PULL] - own * message[TO_ITEM + PULL],
        )
        quality, own = np.float64(beliefs.quality[vote]), own / beliefs.standing[each]
        beliefs.bias[each, PRECISION] += own * message[TO_RATER + PRECISION]
        beliefs.bias[each, PULL] += own * (message[TO_RATER + PULL] - message[TO_RATER + PRECISION] * quality)
        beliefs.raters[each].own_miss += _miss(votes.level[vote], quality + crowd.bias[vote], votes.step)


@compiled
def _judge(
    votes: Votes, weight: Singles, crowd: Cavities, board: _Board, beliefs: _Beliefs, items: Floats
) -> float:
    """Judge each vote by the others, and send its messages. Returns the sum of the doubts about biases."""
    rows, all_doubt = np.empty((8, BLOCK)), 0.0
    block = _Block(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7])
    for first in range(0, len(weight), BLOCK):
        level = votes.level[first : first + BLOCK]
        all_doubt += _expect(votes, weight, crowd, board, beliefs, first, block)
        rounded(level, votes.step, block.opinion, block.own_variance, block.own_rise, block.own_bend)
        rounded(level, votes.step, block.opinion, block.variance, block.rise, block.bend)
        _send(votes, weight, beliefs, first, block, items)
    return all_doubt


@summing
def _expect(
    votes: Votes,
    weight: Singles,
    crowd: Cavities,
    board: _Board,
    beliefs: _Beliefs,
    first: int,
    block: _Block,
) -> float:
    step, all_doubt = votes.step, 0.0
    for place in range(min(BLOCK, len(weight) - first)):
        vote = np.uint32(first + place)
        each, message, level = votes.rater[vote], beliefs.message[vote], votes.level[vote]
        rater, count, quality = (
            beliefs.raters[each],
            np.float64(votes.experience[each]),
            beliefs.quality[vote],
        )
        share = weight[vote] / beliefs.standing[each]
        bias, doubt = posterior(
            board.biases,
            beliefs.bias[each, PRECISION] - share * message[TO_RATER + PRECISION],
            beliefs.bias[each, PULL]
            - share * (message[TO_RATER + PULL] - np.float64(quality) * message[TO_RATER + PRECISION]),
        )
        nearer = rater.own_miss - _miss(level, np.float64(quality) + crowd.bias[vote], step)
        further = rater.crowd_miss - _miss(level, crowd.quality[vote] + crowd.bias[vote], step)
        proof = (count - 1) * (further - nearer) / (further + nearer + 2 * count * board.tolerance)
        unproven = max(rater.typical - rater.noise - doubt, 0.0) * (1 - ramp(proof, constants.PRIVILEGE_RAMP))
        block.opinion[place], block.doubt[place] = quality + bias, doubt
        block.own_variance[place] = rater.noise + doubt + beliefs.precision[vote]
        block.variance[place] = block.own_variance[place] + unproven
        all_doubt += weight[vote] * doubt
    return all_doubt


@summing
def _send(votes: Votes, weight: Singles, beliefs: _Beliefs, first: int, block: _Block, items: Floats) -> None:
    pace = constants.PACE
    for place in range(min(BLOCK, len(weight) - first)):
        vote = np.uint32(first + place)
        own, message, rater = (
            np.float64(weight[vote]),
            beliefs.message[vote],
            beliefs.raters[votes.rater[vote]],
        )
        rise, bend, doubt, blur = (
            block.rise[place],
            block.bend[place],
            block.doubt[place],
            beliefs.precision[vote],
        )
        gain = 1 / max(1 - bend * doubt, 1e-6)
        message[TO_RATER + PRECISION], message[TO_RATER + PULL] = (
            gain * bend,
            gain * (rise + bend * block.opinion[place]),
        )
        gain = pace / max(1 - bend * blur, 1e-6)
        message[TO_ITEM + PRECISION] = (1 - pace) * message[TO_ITEM + PRECISION] + gain * bend
        message[TO_ITEM + PULL] = (1 - pace) * message[TO_ITEM + PULL] + gain * (
            rise + bend * beliefs.quality[vote]
        )
        for part in range(2):
            items[votes.item[vote], part] += own * message[TO_ITEM + part]
        beliefs.precision[vote] = 1 / (block.variance[place] - blur + votes.step**2 / 12)
        rater.squares += own * block.own_rise[place] ** 2
        rater.freedom += own * block.own_bend[place]
        rater.weight += own
        rater.precision += own * beliefs.precision[vote]
        rater.granted += own * (block.variance[place] - blur - doubt)


@summing
def _learn_noise(votes: Votes, board: _Board, beliefs: _Beliefs) -> tuple[float, float, float, float]:
    """A step of MacKay's (1992) fixed point for each rater. A rater's only vote says nothing of them.

    Returns the votes' weighted sums of bias, log noise, precision, and precision times log granted noise.
    """
    bias = log_noise = precision = trusted_log_noise = 0.0
    for each, rater in enumerate(beliefs.raters):
        share = (1 - 1 / votes.experience[each]) / beliefs.standing[each] * rater.noise
        noise = (share * rater.noise * rater.squares + math.sqrt(rater.noise * board.noise)) / (
            share * rater.freedom + 1
        )
        rater.noise = max(noise, (constants.QUIETEST_IN_STEPS * votes.step) ** 2)
        bias += (
            rater.weight * posterior(board.biases, beliefs.bias[each, PRECISION], beliefs.bias[each, PULL])[0]
        )
        log_noise += rater.weight * math.log(rater.noise)
        precision += rater.precision
        trusted_log_noise += rater.precision * math.log(rater.granted / rater.weight)
    return bias, log_noise, precision, trusted_log_noise
