"""Holds the scores to what the trusted raters say, and then to the known values."""

import numpy as np

from reputation.kernels.arrays import Floats, Ints
from reputation.methods.constants import ENOUGH_KNOWN, ENOUGH_TRUSTED, IMAGINED_VOTES
from reputation.methods.credence import Anchors
from reputation.methods.ratings.calibrated.correction import Corrected, Reference, correct
from reputation.methods.ratings.calibrated.model import Model
from reputation.methods.votes import Votes
from reputation.methods.weights import Weights


def anchored(rows: Floats, votes: Votes, model: Model, anchors: Anchors, weights: Weights) -> Corrected:
    """`rows` are the model's scores, low ends and high ends, and `weights` are per vote."""
    result, influence = Corrected(rows, np.ones(votes.n_items), []), model.influence()
    if len(own := np.flatnonzero(trusted := anchors.trusted.take(votes.rater))):
        without = rows + model.scores_without(own) - model.scores()
        result = correct(
            without, votes, influence * ~trusted, _of_trusted(votes, model, own, weights.take(own))
        )
    if len(items := np.flatnonzero(np.isfinite(anchors.known))):
        known = Reference(
            "known values", items, anchors.known[items], np.ones(len(items)), 0.0, 1.0, ENOUGH_KNOWN
        )
        rows, gain, notes = correct(result.rows, votes, influence, known)
        result = Corrected(rows, gain * result.gain, result.notes + notes)
    return result


def _of_trusted(votes: Votes, model: Model, own: Ints, weights: Weights) -> Reference:
    """Their mean bias stays in, and so sets the scale. They are as noisy as the crowd until they meet."""
    given = np.ones(len(own)) if weights.given is None else weights.given / min(weights.given.max(), 1)
    weight, bias = (
        given * (1.0 if weights.recency is None else weights.recency),
        model.crowd.bias[votes.rater[own]],
    )
    level = votes.level[own] - bias + np.average(bias, weights=weight)
    items, place = np.unique(votes.item[own], return_inverse=True)
    count = np.bincount(place, weight).astype(float)
    mean = np.bincount(place, weight * level) / count
    squares = np.sum(weight * (level - mean[place]) ** 2) + IMAGINED_VOTES * model.crowd.board.noise
    freedom = np.sum(count - np.bincount(place, weight**2) / count) + IMAGINED_VOTES
    return Reference("trusted raters", items, mean, count, squares / freedom, freedom, ENOUGH_TRUSTED)
