"""The default score for ratings. docs/calibrated.md states the model, and `model.py` follows it.

A fit keeps no memory, so the stream and a file always agree, and nothing is left of a banned rater.
"""

import numpy as np

from reputation.kernels.arrays import Floats, Ints
from reputation.methods.coordination import Cleared, Coordination, search
from reputation.methods.credence import Anchors, judge_credence
from reputation.methods.fit import Fit
from reputation.methods.ratings.calibrated.model import Model, Prior
from reputation.methods.ratings.calibrated.parts import allow_for_parts
from reputation.methods.ratings.calibrated.response import CrowdResponse
from reputation.methods.statistics import Z_90
from reputation.methods.votes import placed, poll_ratings
from reputation.methods.weights import Weights, age_notes, product
from reputation.model.definition import Definition
from reputation.model.snapshot import Ratings


def fit(ratings: Ratings, definition: Definition) -> Fit:
    scale, of_ratings = ratings.scale, Weights.of(ratings, definition.half_life)
    ratings, weights = _weigh_votes(ratings, of_ratings)
    poll, known = poll_ratings(ratings), ratings.items.known
    anchors = Anchors(ratings.raters.trusted, (known - scale.low) / scale.width)

    def on_scale(levels: Floats) -> Floats:
        # Scores are good to single precision. Cutting them to it lets equal evidence give equal scores.
        values: Floats = scale.low + scale.width * levels.astype(np.float32).astype(float)
        return values.clip(scale.low, scale.high)

    given, recency, complete = (
        None if each is None else placed(each, poll.vote)
        for each in (*weights, ratings.columns.get("completeness"))
    )
    credence = judge_credence(poll.votes, product(given, recency), anchors)
    coordination = Coordination(poll, search(poll, product(given, credence)), anchors.trusted)
    model = Model(
        poll.votes,
        coordination.kept,
        Prior(anchors.trusted, product(given, recency, credence), recency, complete),
    )
    plain, notes = allow_for_parts(poll.votes, model.scores())
    levels, gain, correction = _widened(plain, ratings, model), np.ones(ratings.n_items), None
    if anchors.any():
        from reputation.methods.ratings.calibrated.anchoring import anchored  # SciPy is slow to import.

        levels, gain, unsure = anchored(levels, poll.votes, model, anchors, Weights(given, recency))
        correction = on_scale(levels[0]) - on_scale(plain[0])
        notes += unsure
    score, low, high = np.where(np.isnan(known), on_scale(levels), known)
    result = Fit(
        score,
        low=np.minimum(low, score),
        high=np.maximum(high, score),
        correction=correction,
        reputation=np.maximum(model.reputation(credence), anchors.trusted),
        bias=scale.width * model.crowd.bias - (0 if correction is None else correction[ratings.item].mean()),
        noise=scale.width * model.skill.noise.clip(max=1),
        flags=model.attention.flags(poll.votes),
        influence=model.influence().take(poll.vote),
        response=CrowdResponse(model, poll, given, recency, complete),
        prior=of_ratings,
        notes=notes + age_notes(ratings, definition.half_life),
    )
    if not (held := coordination.findings).kinds:
        return coordination.applied(result)

    def cleared(place: Ints, item: Ints) -> Floats:
        moved = levels[0, item] + gain[item] * (model.scores_with(held.vote, place, item) - plain[0, item])
        return np.where(gain[item] > 0, on_scale(moved), score[item])

    items, place = np.unique(held.target_item, return_inverse=True)
    one_cleared, all_cleared = cleared(held.target, held.target_item), cleared(place[held.target], items)
    return coordination.applied(result, Cleared(one_cleared[0], *all_cleared[1:, place]))


def _weigh_votes(votes: Ratings, weights: Weights) -> tuple[Ratings, Weights]:
    """A vote on several criteria becomes the weighted mean of its ratings, and weighs as the heaviest."""
    if (ratings := votes.by_criterion) is None or weights.both is None:
        return votes, weights
    value = weights.means(ratings.vote, ratings.value - votes.scale.width * ratings.ease)
    return votes.with_columns(value=value.clip(votes.scale.low, votes.scale.high)), weights.heaviest(
        ratings.vote
    )


def _widened(levels: Floats, ratings: Ratings, model: Model) -> Floats:
    """Raters' disagreement shows how far they can be believed, and a lone judge has nobody to disagree with.

    So a third of the variance may be their own view, and no less than their criteria's scatter is noise.
    Nor does a heavy vote tell more than any other, however hard it pulls.
    """
    variance = model.crowd.lone * model.crowd.usual / ratings.item_count
    if ratings.by_criterion is not None:
        variance += np.bincount(ratings.item, ratings.scatter) / ratings.item_count**2
    (score, low, high), reach = levels, Z_90 * np.sqrt(variance)
    if (model.worth > 1).any():
        low, high = score + np.sqrt(model.worth.clip(1)) * (levels[1:] - score)
    return np.array([score, np.minimum(low, score - reach), np.maximum(high, score + reach)])
