"""Measures of agreement between a method's guesses and their targets. NaN means too little to say."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reputation.kernels.arrays import Floats, Mask
from reputation.scoring.passes import ranks

TOP_SHARE = 0.05


def rms_error(guess: Floats, target: Floats) -> float:
    """ΔQ (Medo and Wakeling 2010, equation 12)."""
    return float(np.sqrt(np.mean((guess - target) ** 2))) if len(guess) else math.nan


def auc(score: Floats, relevant: Mask) -> float:
    """The chance that a relevant case scores above another, with ties counting a half.

    >>> auc(np.array([3.0, 2.0, 2.0]), np.array([True, True, False]))
    0.75
    """
    if relevant.all() or not relevant.any():
        return math.nan
    place = -ranks(score)
    others, own = np.sort(place[~relevant]), place[relevant]
    beaten = (np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")) / 2
    return float(beaten.mean() / len(others))


def top_auc(guess: Floats, target: Floats) -> float:
    """Section 4: the relevant items are the best 5%, and any that tie with them."""
    return auc(guess, ranks(target) <= math.ceil(TOP_SHARE * len(target)))


def kendall_tau(guess: Floats, target: Floats) -> float:
    """Tau-b. Guesses that all tie say nothing of the order, which is 0."""
    from scipy.stats import kendalltau

    if len(target) < 2 or np.ptp(target) == 0:
        return math.nan
    place = -ranks(guess)
    return float(kendalltau(place, target).statistic) if np.ptp(place) else 0.0


def wrong_way(guess: Floats, target: Floats) -> float:
    """The share of differences that have the wrong sign, with zero counting a half."""
    return float(np.mean(1 - np.sign(guess) * np.sign(target)) / 2) if len(guess) else math.nan


class Measure(NamedTuple):
    name: str
    title: str
    meaning: str
    of: Callable[[Floats, Floats], float]
    higher_is_better: bool


DELTA_Q = Measure(
    "delta_q",
    "error against the truth",
    "ΔQ: the root-mean-square gap between scores and true values",
    rms_error,
    False,
)
TOP_AUC = Measure(
    "auc",
    "top-5% AUC",
    "the chance that one of the truly best 5% of items scores above another item",
    top_auc,
    True,
)
TAU = Measure(
    "tau",
    "agreement with the true order",
    "Kendall's tau: 1 for the true order, 0 for an unrelated one",
    kendall_tau,
    True,
)
FORECAST_ERROR = Measure(
    "forecast_error",
    "error on unseen ratings",
    "the root-mean-square gap between an item's score and the ratings that it gets next",
    rms_error,
    False,
)
FORECAST_TAU = Measure(
    "forecast_tau",
    "agreement with unseen ratings",
    "Kendall's tau between items' scores and the ratings that they get next",
    kendall_tau,
    True,
)
PAIRS_WRONG = Measure(
    "pairs_wrong",
    "error on unseen rankings",
    "the share of pairs in the next rankings that the scores put the wrong way round",
    wrong_way,
    False,
)
STABILITY = Measure(
    "stability",
    "stability",
    "Kendall's tau between the order at one checkpoint and the next",
    kendall_tau,
    True,
)

MEASURES = {
    each.name: each for each in (DELTA_Q, TOP_AUC, TAU, FORECAST_ERROR, FORECAST_TAU, PAIRS_WRONG, STABILITY)
}
