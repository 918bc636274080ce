"""One sweep of the skilled reading. Each vote sends a message to its item and one to its rater's bias."""

import math
from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Records, Singles
from reputation.kernels.compiled import compiled, inlined, summing
from reputation.methods import constants
from reputation.methods.ratings.calibrated.crowd import Cavities, Crowd, standing_of
from reputation.methods.ratings.calibrated.population import PRECISION, PULL, Population, posterior
from reputation.methods.ratings.calibrated.rounding import rounded
from reputation.methods.ratings.calibrated.slopes import steep_slopes
from reputation.methods.statistics import ramp
from reputation.methods.votes import Votes, fetch_ahead

BLOCK = 256
"""So many votes are rounded at once: enough for vector instructions, and few enough for the cache."""
TO_ITEM, TO_RATER = 0, 2
"""Where a vote's two beliefs start in its row of messages. Both are kept as if it had full weight."""
_TRAITS = ("slope", "noise", "typical")
"""The last two are variances: the rater's own, and the least that they are granted without proof."""
_SUMS = ("own_miss", "crowd_miss", "squares", "freedom", "weight", "precision", "granted")
"""Over a rater's votes: of `_miss` by each reading, and the rest by weight."""
_RATER = np.dtype([(name, "<f8") for name in _TRAITS + _SUMS])


class Board(NamedTuple):
    centre: float
    qualities: Population
    biases: Population
    noise: float
    """The geometric mean of the raters' variances."""
    crowd_noise: float
    """Their arithmetic mean, which is what to expect of a stranger."""
    bias_doubt: float
    """The mean variance of what is known of a vote's rater's bias."""
    tolerance: float
    """The squared error within which the two readings are as good as each other."""


class Means(NamedTuple):
    """Over the votes, by weight. Those of the trusted are multiplied by precision."""

    doubt: float
    bias: float
    log_noise: float
    precision: float
    trusted_slope: float
    trusted_log_noise: float


class _Beliefs(NamedTuple):
    message: Singles
    quality: Singles
    quality_doubt: Singles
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


class Propagation:
    def __init__(self, votes: Votes, crowd: Crowd, weight: Singles) -> None:
        self._given, self._total, plain = (
            (votes, weight, crowd.cavities),
            weight.sum(dtype=float),
            crowd.board,
        )
        raters = np.zeros(len(crowd.raters), _RATER)
        raters["slope"] = steep_slopes(votes, crowd.cavities.quality, plain.noise)
        self.beliefs = _Beliefs(
            np.empty((len(weight), 4), np.float32),
            np.empty_like(weight),
            np.empty_like(weight),
            np.empty_like(weight),
            raters,
            np.empty_like(crowd.raters),
            standing_of(votes, weight),
        )
        self.items = _start(*self._given, plain.qualities.mean, plain.noise, plain.precision, self.beliefs)

    def sweep(self, board: Board) -> Means:
        _hear_raters(*self._given, board, self.items, self.beliefs)
        self.items.fill(0)
        doubt = _judge(*self._given, board, self.beliefs, self.items)
        return Means(
            *(each / self._total for each in (doubt, *_learn_noise(self._given[0], board, self.beliefs)))
        )


@compiled
def _start(
    votes: Votes,
    weight: Singles,
    crowd: Cavities,
    centre: float,
    noise: float,
    precision: float,
    beliefs: _Beliefs,
) -> Floats:
    """Take each vote at its word, and each noise from the distance to the crowd. Returns the items."""
    items = np.zeros((votes.n_items, 2))
    for vote in range(len(weight)):
        fetch_ahead(items, votes, vote)
        message, rater = beliefs.message[vote], beliefs.raters[votes.rater[vote]]
        level, told = votes.level[vote] - centre, 1 / (noise + crowd.quality_doubt[vote])
        message[TO_ITEM + PRECISION], message[TO_ITEM + PULL] = (
            precision,
            precision * (level - crowd.bias[vote]),
        )
        message[TO_RATER + PRECISION], message[TO_RATER + PULL] = told, told * level
        for part in range(2):
            items[votes.item[vote], part] += np.float64(weight[vote]) * message[TO_ITEM + part]
        expected = centre + rater.slope * (crowd.quality[vote] - centre) + crowd.bias[vote]
        rater.noise += (votes.level[vote] - expected) ** 2
        rater.crowd_miss += _miss(votes.level[vote], expected, votes.step)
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
    votes: Votes, weight: Singles, crowd: Cavities, board: Board, items: Floats, beliefs: _Beliefs
) -> None:
    """Renew what the others say of each vote's item, and add up how far each rater is from that."""
    for each, rater in enumerate(beliefs.raters):
        stranger = max(board.crowd_noise - board.noise, 0) / math.sqrt(votes.experience[each])
        rater.typical = rater.slope * (board.noise + stranger + board.bias_doubt)
        beliefs.bias[each, PRECISION] = beliefs.bias[each, PULL] = 0
        rater.own_miss = rater.squares = rater.freedom = rater.weight = rater.precision = rater.granted = 0
    for vote in range(len(weight)):
        fetch_ahead(items, votes, vote)
        item, each, message = votes.item[vote], votes.rater[vote], beliefs.message[vote]
        own, rater = np.float64(weight[vote]), beliefs.raters[each]
        beliefs.quality[vote], beliefs.quality_doubt[vote] = posterior(
            board.qualities,
            items[item, PRECISION] - own * message[TO_ITEM + PRECISION],
            items[item, PULL] - own * message[TO_ITEM + PULL],
        )
        seen, share = rater.slope * beliefs.quality[vote], own / beliefs.standing[each]
        beliefs.bias[each, PRECISION] += share * message[TO_RATER + PRECISION]
        beliefs.bias[each, PULL] += share * (message[TO_RATER + PULL] - seen * message[TO_RATER + PRECISION])
        rater.own_miss += _miss(votes.level[vote], board.centre + seen + crowd.bias[vote], votes.step)


@compiled
def _judge(
    votes: Votes, weight: Singles, crowd: Cavities, board: Board, beliefs: _Beliefs, items: Floats
) -> float:
    """Judge each vote by the others, and send its messages. Returns the sum of the doubts about biases."""
    rows, all_doubt = np.empty((8, BLOCK)), 0.0
    block = _Block(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7])
    for first in range(0, len(weight), BLOCK):
        level = votes.level[first : first + BLOCK]
        all_doubt += _expect(votes, weight, crowd, board, beliefs, first, block)
        rounded(level, votes.step, block.opinion, block.own_variance, block.own_rise, block.own_bend)
        rounded(level, votes.step, block.opinion, block.variance, block.rise, block.bend)
        _send(votes, weight, board.centre, beliefs, first, block, items)
    return all_doubt


@summing
def _expect(
    votes: Votes, weight: Singles, crowd: Cavities, board: Board, beliefs: _Beliefs, first: int, block: _Block
) -> float:
    step, centre, all_doubt = votes.step, board.centre, 0.0
    for place in range(min(BLOCK, len(weight) - first)):
        vote = np.uint32(first + place)
        each, message, level = votes.rater[vote], beliefs.message[vote], votes.level[vote]
        rater, count = beliefs.raters[each], np.float64(votes.experience[each])
        seen, share = rater.slope * beliefs.quality[vote], weight[vote] / beliefs.standing[each]
        bias, doubt = posterior(
            board.biases,
            beliefs.bias[each, PRECISION] - share * message[TO_RATER + PRECISION],
            beliefs.bias[each, PULL]
            - share * (message[TO_RATER + PULL] - seen * message[TO_RATER + PRECISION]),
        )
        seen_by_crowd = rater.slope * (crowd.quality[vote] - centre)
        nearer = rater.own_miss - _miss(level, centre + seen + crowd.bias[vote], step)
        further = rater.crowd_miss - _miss(level, centre + seen_by_crowd + crowd.bias[vote], step)
        proof = (count - 1) * (further - nearer) / (further + nearer + 2 * count * board.tolerance)
        unproven = max(rater.typical - rater.noise - doubt, 0.0) * (1 - ramp(proof, constants.PRIVILEGE_RAMP))
        block.opinion[place], block.doubt[place] = centre + seen + bias, doubt
        block.own_variance[place] = rater.noise + doubt + rater.slope**2 * beliefs.quality_doubt[vote]
        block.variance[place] = block.own_variance[place] + unproven
        all_doubt += weight[vote] * doubt
    return all_doubt


@summing
def _send(
    votes: Votes, weight: Singles, centre: float, beliefs: _Beliefs, first: int, block: _Block, items: Floats
) -> None:
    """Each message is the normal that matches the likelihood's slope and curvature."""
    pace = constants.PACE
    for place in range(min(BLOCK, len(weight) - first)):
        vote = np.uint32(first + place)
        own, message, rater = (
            np.float64(weight[vote]),
            beliefs.message[vote],
            beliefs.raters[votes.rater[vote]],
        )
        fetch_ahead(items, votes, first + place)
        rise, bend, doubt = block.rise[place], block.bend[place], block.doubt[place]
        gain, blur = 1 / max(1 - bend * doubt, 1e-6), rater.slope**2 * beliefs.quality_doubt[vote]
        message[TO_RATER + PRECISION] = gain * bend
        message[TO_RATER + PULL] = gain * (rise + bend * (block.opinion[place] - centre))
        gain, bend = pace * rater.slope / max(1 - bend * blur, 1e-6), bend * rater.slope
        message[TO_ITEM + PRECISION] = (1 - pace) * message[TO_ITEM + PRECISION] + gain * bend
        message[TO_ITEM + PULL] = (1 - pace) * message[TO_ITEM + PULL] + gain * (
            rise + bend * beliefs.quality[vote]
        )
        for part in range(2):
            items[votes.item[vote], part] += own * message[TO_ITEM + part]
        beliefs.precision[vote] = rater.slope**2 / (block.variance[place] - blur + votes.step**2 / 12)
        rater.squares += own * block.own_rise[place] ** 2
        rater.freedom += own * block.own_bend[place]
        rater.weight += own
        rater.precision += own * beliefs.precision[vote]
        rater.granted += own * (block.variance[place] - blur - doubt)


@summing
def _learn_noise(votes: Votes, board: Board, beliefs: _Beliefs) -> tuple[float, ...]:
    """A step of MacKay's (1992) fixed point for each rater. Returns the sums behind the last five `Means`."""
    bias = log_noise = precision = trusted_slope = trusted_log_noise = 0.0
    for each, rater in enumerate(beliefs.raters):
        # A rater's only vote says nothing of them.
        share = (1 - 1 / votes.experience[each]) / beliefs.standing[each] * rater.noise
        imagined = math.sqrt(rater.noise * board.noise)
        noise = (share * rater.noise * rater.squares + imagined) / (share * rater.freedom + 1)
        rater.noise = max(noise, (constants.QUIETEST_IN_STEPS * votes.step) ** 2)
        bias += (
            rater.weight * posterior(board.biases, beliefs.bias[each, PRECISION], beliefs.bias[each, PULL])[0]
        )
        # Unproven raters cannot lower the bar for themselves by being many.
        granted = rater.granted / rater.weight
        log_noise += rater.weight * math.log(
            max(rater.noise, min(granted, constants.UNPROVEN_NOISE * board.crowd_noise))
        )
        precision += rater.precision
        trusted_slope += rater.precision * rater.slope
        trusted_log_noise += rater.precision * math.log(granted)
    return bias, log_noise, precision, trusted_slope, trusted_log_noise
