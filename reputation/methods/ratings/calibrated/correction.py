"""From the crowd's scores to what the anchors would say, by a regression on the items that have one.

    anchor = score + level + slope × score + curve(score) + some judges' departures from the score + error

Each of the four terms has a variance of its own, learned from the anchors (MacKay 1992), so one that they do
not bear out fades away. An item with an anchor then combines the two by their precisions, as in Fay and
Herriot (1979). A known value is an anchor with no noise.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import stdtrit

from reputation.kernels.arrays import Floats, Ints, Singles, portions
from reputation.methods import constants
from reputation.methods.statistics import Z_90, ramp
from reputation.methods.votes import Votes, per_item

LEVEL, SLOPE, CURVE, JUDGES = range(4)
DOUBT, SHARED, NOISE = range(3)
"""The parts of the error: the score's own doubt, what the whole crowd gets wrong, and the anchor's noise."""
KNOTS = np.arange(-2.0, 3.0)
"""The curve has a bump at so many standard deviations from the mean score."""
ITEMS_AT_ONCE = 20_000


class Reference(NamedTuple):
    """The anchors of some items."""

    item: Ints
    level: Floats
    votes: Floats
    """How many votes each stands for."""
    noise: float
    freedom: float
    """The variance of one of those, and how many squared errors that rests on."""
    enough: float
    """With so many anchors, the correction counts in full."""


class Corrected(NamedTuple):
    rows: Floats
    """Scores, low ends and high ends."""
    gain: Floats
    """Per item: how far it would move if the crowd's score moved by 1."""


class _Terms(NamedTuple):
    """A row for each item. The mean square of each term is about 1."""

    columns: csr_array
    term: Ints
    """Which one each column belongs to."""
    unjudged: Floats
    """The squared departures of the raters who have no column."""


def correct(rows: Floats, votes: Votes, influence: Singles, reference: Reference) -> Corrected:
    """`rows` are scores, low ends and high ends that owe nothing to the anchors."""
    score, doubt = rows[0], ((rows[2] - rows[1]) / (2 * Z_90)) ** 2 + constants.FINEST_STEP**2
    fit, item = (
        _Regression(_terms(score, votes, influence, reference.item), score, doubt, reference),
        reference.item,
    )
    say = ramp(fit.size, (1, max(min(reference.enough, len(score) / 2), 2)))
    gain = np.full(len(score), max(1 + say * fit.coefficients[SLOPE] / _spread(score), 0.0))
    score, variance = score + say * fit.correction(), doubt + say * (fit.variance() - doubt)
    noise = (reference.noise + say * (fit.parts[NOISE] - reference.noise)) / reference.votes
    kept = noise / (noise + variance[item])
    score[item] = reference.level + kept * (score[item] - reference.level)
    variance[item] *= kept
    gain[item] *= kept
    return Corrected(score + np.outer([0, -Z_90, Z_90], np.sqrt(variance)), gain)


class _Regression:
    def __init__(self, terms: _Terms, score: Floats, doubt: Floats, reference: Reference) -> None:
        self._terms, self._doubt, item = terms, doubt, reference.item
        columns, gap, counts = terms.columns[item], reference.level - score[item], reference.votes.clip(max=1)
        self.size = size = float(counts.sum())
        shapes = np.array([doubt[item], np.ones(len(gap)), 1 / reference.votes.clip(1)])
        unexplained = np.average(gap**2, weights=counts) + constants.FINEST_STEP**2
        # A few anchors can be fitted exactly, so part of an imagined one is as far off as they were at first.
        guessed = np.array([1, 1, reference.freedom])
        imagined = guessed * [1, unexplained / max(size, 1), reference.noise]
        self.parts = np.array([1, unexplained / 2, reference.noise])
        usual, mean_doubt = np.array(constants.CORRECTION_SHARES), np.average(doubt[item], weights=counts)
        self._variances = unexplained * usual
        for _ in range(constants.CORRECTION_ROUNDS):
            error = self.parts @ shapes + self._variances[JUDGES] * terms.unjudged[item]
            weighed, prior = columns.T.multiply(counts / error), 1 / self._variances[terms.term]
            self._covariance = np.linalg.inv((weighed @ columns).toarray() + np.diag(prior))
            self.coefficients = self._covariance @ (weighed @ gap)
            determined = np.bincount(terms.term, 1 - prior * self._covariance.diagonal(), len(usual))
            self._freedom = max(size - determined.sum(), 0)
            squares = shapes @ (counts * ((gap - columns @ self.coefficients) / error) ** 2)
            expected = shapes @ (counts / error) * self._freedom / size
            self.parts = (self.parts**2 * squares + imagined) / (self.parts * expected + guessed)
            guess = usual * (self.parts[DOUBT] * mean_doubt + self.parts[SHARED])
            sizes = np.bincount(terms.term, self.coefficients**2, len(usual))
            self._variances = (sizes + guess) / (determined + 1)

    def correction(self) -> Floats:
        correction: Floats = self._terms.columns @ self.coefficients
        return correction

    def variance(self) -> Floats:
        """Of each corrected score, widened so that a normal's 90% interval is Student's."""
        parts = (self._terms.columns[some] for some in portions(np.arange(len(self._doubt)), ITEMS_AT_ONCE))
        variance: Floats = np.concatenate(
            [each.multiply(each @ self._covariance).sum(axis=1) for each in parts]
        )
        variance += (
            self.parts[DOUBT] * self._doubt
            + self.parts[SHARED]
            + self._variances[JUDGES] * self._terms.unjudged
        )
        return variance * float(stdtrit(self._freedom + 1, 0.95) / Z_90) ** 2


def _terms(score: Floats, votes: Votes, influence: Singles, anchored: Ints) -> _Terms:
    standard = (score - score.mean()) / _spread(score)
    bumps = np.exp(-((standard[:, None] - KNOTS) ** 2) / 2)
    bumps -= bumps.mean(axis=0)
    bumps /= np.sqrt(np.sum(bumps**2) / len(score)) + 1e-9
    of_score = csr_array(np.column_stack([np.ones(len(score)), standard, bumps]))
    judges, unjudged = _departures(score, votes, influence, anchored)
    term = np.repeat([LEVEL, SLOPE, CURVE, JUDGES], [1, 1, len(KNOTS), judges.shape[1]])
    return _Terms(hstack([of_score, judges], "csr"), term, unjudged)


def _departures(score: Floats, votes: Votes, influence: Singles, anchored: Ints) -> tuple[csr_array, Floats]:
    """A column for each rater who pulls hard on several anchored items, and the other raters' squares."""
    share = influence / (per_item(votes, influence) + 1e-30).take(votes.item)
    pull = share * (votes.level - score.take(votes.item))
    on_anchored = pull**2 * np.bincount(anchored, minlength=len(score)).take(votes.item)
    pull /= np.sqrt(on_anchored.sum() / len(anchored)) + constants.FINEST_STEP
    # A rater's hardest pull says nothing of their others. Those tied for the last column are all left out.
    total, hardest = (each.reduceat(on_anchored, votes.start[:-1]) for each in (np.add, np.maximum))
    squares, most = (total - hardest).astype(np.float32), constants.MOST_CORRECTED
    judged = squares > (np.partition(squares, -most - 1)[-most - 1] if len(squares) > most else 0)
    theirs = judged.take(votes.rater)
    places = votes.item[theirs], (judged.cumsum() - 1)[votes.rater[theirs]]
    judges = csr_array((pull[theirs], places), (len(score), judged.sum()))
    return judges, np.bincount(votes.item, pull**2 * ~theirs).astype(float)


def _spread(score: Floats) -> float:
    return float(score.std()) + constants.FINEST_STEP
