"""Whom to believe, going by the anchors: the trusted raters' votes, and the known values.

The crowd alone can only follow its majority. Here the raters fall into two camps, each with its own view of
the items. One camp starts as the anchors, and raters move to whichever predicts their other votes better,
so a few anchors reach items and raters that they never meet. The other camp is then discounted, as far as
that brings the crowd nearer to the anchors.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Mask, Singles
from reputation.kernels.compiled import compiled, inlined
from reputation.methods import constants
from reputation.methods.statistics import ramp
from reputation.methods.votes import Votes, per_item, weighted_mean

ANCHORED, OTHER = range(2)
"""The camps."""


class Anchors(NamedTuple):
    trusted: Mask
    """Per rater."""
    known: Floats
    """Per item: its true level, or NaN."""

    def any(self) -> bool:
        return bool(self.trusted.any() or np.isfinite(self.known).any())


class _View(NamedTuple):
    """How well a camp predicts each vote, without that vote and allowing for its rater's bias."""

    miss: Singles
    """The squared error over the `doubt`."""
    doubt: Singles
    """The error's variance, in units of the camp's noise."""


def judge_credence(votes: Votes, weight: Singles | None, anchors: Anchors) -> Singles | None:
    """The share of each vote to believe, or None for all of every one."""
    if anchors.trusted.all() or not anchors.any():
        return None
    trusted = anchors.trusted.take(votes.rater)
    weight = np.ones(len(trusted), np.float32) if weight is None else weight
    member = _find_camps(votes, weight, trusted, anchors.known)
    least = _least_credence(votes, weight, trusted, anchors.known, member)
    return None if least == 1 else member + np.float32(least) * (1 - member)


def _find_camps(votes: Votes, weight: Singles, trusted: Mask, known: Floats) -> Singles:
    """For each vote: the chance that its rater is in the anchors' camp, going by their other votes."""
    member, unknown = trusted.astype(np.float32), np.full(len(known), np.nan)
    heaviest = np.maximum.reduceat(weight, votes.start[:-1])
    told: Singles = np.divide(weight, heaviest.take(votes.rater), dtype=np.float32)
    for done in range(constants.CAMP_ROUNDS):
        camps, opening = (weight * member, weight * (1 - member)), done < constants.OPENING_ROUNDS
        inside = _view(votes, _led_by_trusted(votes, camps[ANCHORED], trusted), told, known)
        evidence = _compare(camps, (inside, _view(votes, camps[OTHER], told, unknown)), one_noise=opening)
        if opening:
            evidence -= np.float32(weighted_mean(evidence, weight))
        evidence *= told
        # Were the anchors' camp presumed to be the larger, it would swallow the other.
        share = 0.5 if opening else min(max(weighted_mean(member, weight), 0.02), 0.5)
        others = np.add.reduceat(evidence, votes.start[:-1]).take(votes.rater) - evidence
        member = np.maximum((1 + np.tanh((others + math.log(share / (1 - share))) / 2)) / 2, trusted)
    return member


def _led_by_trusted(votes: Votes, weight: Singles, trusted: Mask) -> Singles:
    """On an item that they rated, the trusted raters' followers cannot drown them out."""
    leaders, followers = (per_item(votes, weight * each) for each in (trusted, ~trusted))
    most = np.where(leaders, constants.MOST_FOLLOWERS * leaders.clip(1), np.inf)
    heard = (most / (followers + 1e-9)).clip(max=1).astype(np.float32)
    led: Singles = weight * np.maximum(heard.take(votes.item), trusted)
    return led


def _compare(camps: Sequence[Singles], views: Sequence[_View], one_noise: bool) -> Singles:
    """For each vote, the evidence that it comes from the anchors' camp. `camps` are its weights in each."""
    squares = np.array([np.sum(own * view.miss, dtype=float) for own, view in zip(camps, views, strict=True)])
    squares, size = (
        squares + constants.IMAGINED_VARIANCE,
        np.array([own.sum(dtype=float) + 1 for own in camps]),
    )
    noise = np.array([squares.sum() / size.sum()] * 2 if one_noise else squares / size, np.float32)
    inside, outside = (
        miss / own + np.log(doubt * own) for (miss, doubt), own in zip(views, noise, strict=True)
    )
    evidence: Singles = ((outside - inside) / 2).clip(-constants.MOST_TELLING, constants.MOST_TELLING)
    return evidence


def _least_credence(votes: Votes, weight: Singles, trusted: Mask, known: Floats, member: Singles) -> float:
    """What the other camp's votes keep. Each share is tried by how well it predicts the anchors."""
    own, items = np.flatnonzero(trusted), np.flatnonzero(np.isfinite(known))
    item, target = (
        np.append(votes.item[own], items),
        np.concatenate([votes.level[own], known[items]], dtype=float),
    )
    itself = np.pad(weight[own], (0, len(items))).astype(float)
    counts = np.where(itself, itself.clip(max=1), 1)
    count, total = (
        [per_item(votes, weight * camp * level).take(item) for camp in (member, 1 - member)]
        for level in (np.float32(1), votes.level)
    )
    centre, shares, squares = np.average(target, weights=counts), np.array(constants.CREDENCES), []
    for share in shares:
        guess = total[ANCHORED] + share * total[OTHER] - itself * target + centre
        guess /= count[ANCHORED] + share * count[OTHER] - itself + 1
        guess -= np.average(guess, weights=counts)
        slope = np.sum(counts * guess * (target - centre)) / (np.sum(counts * guess**2) + 1e-12)
        misses = target - centre - np.clip(slope, 0, constants.STEEPEST) * guess
        squares.append(np.sum(counts * misses**2) + constants.IMAGINED_CRITERION_VARIANCE)
    evidence = max(counts.sum() - 1, 0) / 2 * np.log(squares[0] / np.array(squares))
    likeliest = np.average(np.log(shares), weights=np.exp(evidence - evidence.max()))
    return math.exp(ramp(evidence.max(), constants.CREDENCE_RAMP) * likeliest)


@compiled
def _view(votes: Votes, weight: Singles, told: Singles, known: Floats) -> _View:
    """Each item and each rater has one imagined vote, which is typical."""
    count, total = np.zeros((2, votes.n_items))
    for vote, item in enumerate(votes.item):
        count[item] += weight[vote]
        total[item] += weight[vote] * votes.level[vote]
    centre, (miss, doubt) = _centre(count, total, known), np.empty((2, len(weight)), np.float32)
    for rater in range(len(votes.experience)):
        first, last, gaps, seen = votes.start[rater], votes.start[rater + 1], 0.0, 1.0
        for vote in range(first, last):
            item, level, own = votes.item[vote], votes.level[vote], np.float64(weight[vote])
            if math.isnan(known[item]):
                others = count[item] - own + 1
                miss[vote], doubt[vote] = (
                    level - (total[item] - own * level + centre) / others,
                    1 + 1 / others,
                )
            else:
                miss[vote], doubt[vote] = level - known[item], 1
            gaps, seen = gaps + told[vote] * miss[vote], seen + told[vote]
        for vote in range(first, last):
            bias = (gaps - told[vote] * miss[vote]) / (seen - told[vote])
            miss[vote] = (miss[vote] - bias) ** 2 / doubt[vote]
    return _View(miss, doubt)


@inlined
def _centre(count: Floats, total: Floats, known: Floats) -> float:
    size = level = 0.0
    for item in range(len(known)):
        is_known = not math.isnan(known[item])
        size, level = size + count[item] + is_known, level + total[item] + (known[item] if is_known else 0.0)
    return (level + 0.5e-6) / (size + 1e-6)
