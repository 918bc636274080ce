"""One sweep of expectation propagation (Minka 2001) over the items' qualities and the raters' biases.

A belief is a normal distribution, held as its precision and its pull: the precision times the mean. Each
rating sends one such message to its item and one to its rater's bias. It is judged against the *cavities*,
the beliefs without its own messages, so nobody earns trust by agreeing with themselves.
"""

from typing import NamedTuple

import numpy as np

from reputation.arrays import Floats, Ints
from reputation.compiled import in_place, prefetch
from reputation.methods.ratings.calibrated import lanes
from reputation.methods.ratings.calibrated.classes import Classes, Habit
from reputation.methods.ratings.calibrated.lanes import (
    WIDTH,
    accumulate,
    larger,
    load,
    store,
    total,
    with_lanes,
)
from reputation.methods.ratings.calibrated.normal import exp, interval
from reputation.methods.ratings.calibrated.votes import Singles, Votes

PACE = 0.9
"""How far a message moves towards its new value."""
OPEN_END = 16.0
"""How far the first and last steps are stretched outwards: as good as for ever."""
AHEAD = 12
"""A large board's items outgrow the cache, so each is fetched this many votes early."""
PRECISION, PULL = 0, 1
TO_QUALITY, TO_BIAS = 0, 2
"""Where each of a rating's two messages starts."""


class Raters(NamedTuple):
    say: Floats
    """How much each counts for, up to 1."""
    stratum: Ints
    habits: Singles
    """The log-likelihood of their ratings under each habit."""


class Normal(NamedTuple):
    mean: float
    variance: float

    def updated(self, belief: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of each member of this population, given the sum of its messages."""
        variance = 1 / (belief[:, PRECISION] + 1 / self.variance)
        return variance * (belief[:, PULL] + self.mean / self.variance), variance


class Population(NamedTuple):
    """What is learned of the board as a whole."""

    quality: Normal
    bias: Normal
    shares: Singles
    """Per stratum and class."""


class Beliefs(NamedTuple):
    quality: Floats
    bias: Floats
    """Sums of messages, without the population's priors."""
    message: Singles
    """Per vote."""
    membership: Singles
    """Per rater and class: its probability."""


class Scratch(NamedTuple):
    """For one rater at a time."""

    cavity: Floats
    """Per vote: the mean and variance of the quality, then of the bias."""
    rise: Singles
    bend: Singles
    """Per vote and normal class: the log-likelihood's slope and curvature as the rater's perception moves."""
    evidence: Floats
    """Per normal class. Singles add up exactly as doubles, so the order of the votes leaves no trace."""


@in_place
def sweep(
    votes: Votes,
    raters: Raters,
    classes: Classes,
    population: Population,
    known: Floats,
    beliefs: Beliefs,
    scratch: Scratch,
    tally: Floats,
) -> None:
    """Renew every message, from the qualities `known` before the sweep. Count the classes in `tally`."""
    for rater in range(len(raters.say)):
        first, count = votes.start[rater], votes.per_rater[rater]
        say, stratum, bias = raters.say[rater], raters.stratum[rater], beliefs.bias[rater]
        habits, shares, chance = raters.habits[rater], population.shares[stratum], beliefs.membership[rater]
        for block in range(len(classes.blocks)):
            store(scratch.evidence, block, lanes.spread(0))
        for own in range(count):
            coming = votes.item[min(first + own + AHEAD, len(votes.item) - 1)]
            prefetch(known, coming)
            prefetch(beliefs.quality, coming)
            message, cavity = beliefs.message[first + own], scratch.cavity[own]
            cavity[0], cavity[1] = cavity_of(
                known[votes.item[first + own]], population.quality, message, TO_QUALITY
            )
            cavity[2], cavity[3] = cavity_of(bias, population.bias, message, TO_BIAS)
        for own in range(count):
            _judge(votes.value[first + own], own, classes, population.quality.mean, scratch)
        # A rating is weighed by its rater's other ratings, which hold this share of the evidence.
        others = 1 - 1 / count
        _classify(scratch.evidence, habits, shares, classes, others or 1.0, chance)
        for block in range(len(classes.blocks) + 1):
            accumulate(tally[stratum], block, say * load(chance, block))
        if not others:  # A lone rating shows what such raters are like, but cannot vouch for itself.
            _classify(scratch.evidence, habits, shares, classes, 0.0, chance)
        for own in range(count):
            rise, bend = _pull(own, chance, classes, scratch, False)
            _replace(beliefs.message[first + own], TO_BIAS, bias, scratch.cavity[own], rise, bend, say)
        for own in range(count):
            message, cavity = beliefs.message[first + own], scratch.cavity[own]
            rise, bend = _pull(own, chance, classes, scratch, True)
            # What the bias has just explained is not put down to quality as well, or the two would see-saw.
            rise -= bend * (cavity_of(bias, population.bias, message, TO_BIAS)[0] - cavity[2])
            _replace(message, TO_QUALITY, beliefs.quality[votes.item[first + own]], cavity, rise, bend, say)


@with_lanes
def cavity_of(belief: Floats, prior: Normal, message: Singles, to: int) -> tuple[float, float]:
    """The mean and variance that a prior and a belief give, without one message."""
    mean, variance = prior
    narrowing = 1 / (1 + variance * (belief[PRECISION] - message[to + PRECISION]))
    return narrowing * (mean + variance * (belief[PULL] - message[to + PULL])), narrowing * variance


@with_lanes
def _judge(value: float, own: int, classes: Classes, centre: float, scratch: Scratch) -> None:
    """How well each normal class explains one rating, and which way the rating pulls."""
    cavity, half_step = scratch.cavity[own], classes.step / 2
    quality, quality_variance, bias, bias_variance = cavity[0], cavity[1], cavity[2], cavity[3]
    outwards = OPEN_END * (np.int64(value > 1 - half_step) - np.int64(value < half_step))
    for block in range(len(classes.blocks)):
        slope, noise = load(classes.slope, block), load(classes.noise, block)
        sharpness = 1 / lanes.sqrt(slope * slope * quality_variance + bias_variance + noise * noise)
        miss = value + outwards - centre - bias - slope * (quality - centre)
        log_chance, rise, bend = interval(miss * sharpness, (half_step + abs(outwards)) * sharpness)
        accumulate(scratch.evidence, block, log_chance)
        store(scratch.rise[own], block, rise * sharpness)
        store(scratch.bend[own], block, bend * sharpness * sharpness)


@with_lanes
def _classify(
    evidence: Floats, habits: Singles, shares: Singles, classes: Classes, power: float, chance: Singles
) -> None:
    """Bayes' rule, with the likelihood raised to `power`.

    The chance of following the crowd is also handed to the attentive classes, in proportion.
    """
    blocks, peaks = len(classes.blocks), load(evidence, 0)
    for block in range(1, blocks):
        peaks = larger(peaks, load(evidence, block))
    best, top = lanes.largest(peaks), lanes.largest(larger(peaks, load(habits, 0)))
    normal = attentive = lanes.spread(0)
    for block in range(blocks):  # Apart from the habits, beside which they might all underflow.
        odds = load(shares, block) * exp(power * (load(evidence, block) - best))
        store(chance, block, odds)
        normal += odds
        attentive += odds * load(classes.attentive, block)
    scale = exp(lanes.spread(power * (best - top)))
    habit_odds = load(shares, blocks) * exp(power * (load(habits, 0) - top))
    whole = 1 / total(normal * scale + habit_odds)
    store(chance, blocks, whole * habit_odds)
    handed = chance[blocks * WIDTH + Habit.CROWD.value] / total(attentive)
    for block in range(blocks):
        store(chance, block, load(chance, block) * (whole * scale + handed * load(classes.attentive, block)))


@with_lanes
def _pull(
    own: int, chance: Singles, classes: Classes, scratch: Scratch, of_quality: bool
) -> tuple[float, float]:
    """One rating's rise and bend, averaged over the classes. Only attentive classes speak of quality."""
    rise = bend = lanes.spread(0)
    for block in range(len(classes.blocks)):
        heed = larger(load(classes.slope, block), 0.0) if of_quality else lanes.spread(1)
        rise += heed * load(chance, block) * load(scratch.rise[own], block)
        bend += heed * heed * load(chance, block) * load(scratch.bend[own], block)
    return total(rise), total(bend)


@with_lanes
def _replace(
    message: Singles, to: int, belief: Floats, cavity: Floats, rise: float, bend: float, say: float
) -> None:
    """Move a message towards the one that matches the log-likelihood's slope and curvature at the cavity."""
    mean, variance = cavity[to], cavity[to + 1]
    gain = PACE * say / max(1 - bend * variance, 1e-5)
    old_precision, old_pull = np.float64(message[to + PRECISION]), np.float64(message[to + PULL])
    precision = np.float32((1 - PACE) * old_precision + gain * bend)
    pull = np.float32((1 - PACE) * old_pull + gain * (rise + bend * mean))
    message[to + PRECISION], message[to + PULL] = precision, pull
    belief[PRECISION] += precision - old_precision
    belief[PULL] += pull - old_pull
