"""The default score for ratings. docs/calibrated.md states the model, and `model.py` follows it.

A fit keeps no memory, so the stream and a file always agree, and nothing is left of a banned rater.
"""

import numpy as np

from reputation.kernels.arrays import Floats
from reputation.methods.coordination import Cleared, Coordination
from reputation.methods.fit import Fit
from reputation.methods.ratings.calibrated.model import Model
from reputation.methods.ratings.calibrated.parts import allow_for_parts
from reputation.methods.ratings.calibrated.response import CrowdResponse
from reputation.methods.statistics import Z_90
from reputation.methods.votes import placed, poll_ratings
from reputation.model.definition import Definition
from reputation.model.snapshot import Ratings


def fit(ratings: Ratings, definition: Definition) -> Fit:
    scale, poll = ratings.scale, poll_ratings(ratings)

    def on_scale(levels: Floats) -> Floats:
        # Scores are good to single precision. Cutting them to it lets equal evidence give equal scores.
        values: Floats = scale.low + scale.width * levels.astype(np.float32).astype(float)
        return values.clip(scale.low, scale.high)

    coordination = Coordination(poll)
    full = None if ratings.by_criterion is None else placed(ratings.completeness, poll.vote)
    model, held = Model(poll.votes, coordination.kept, full), coordination.findings
    levels, notes = allow_for_parts(poll.votes, model.scores())
    score, low, high = on_scale(_widened(levels, ratings, model))
    result = Fit(
        score,
        low=np.minimum(low, score),
        high=np.maximum(high, score),
        reputation=model.reputation(),
        bias=scale.width * model.crowd.bias,
        noise=scale.width * model.skill.noise.clip(max=1),
        flags=model.attention.flags(poll.votes),
        influence=model.influence().take(poll.vote),
        response=CrowdResponse(model, poll.vote),
        notes=notes,
    )
    if not held.kinds:
        return coordination.applied(result)
    items, place = np.unique(held.target_item, return_inverse=True)
    one_cleared = on_scale(model.scores_with(held.vote, held.target, held.target_item))
    all_cleared = on_scale(model.scores_with(held.vote, place[held.target], items))[:, place]
    return coordination.applied(result, Cleared(one_cleared[0], *all_cleared[1:]))


def _widened(levels: Floats, ratings: Ratings, model: Model) -> Floats:
    """Raters' disagreement shows how far they can be believed, and a lone judge has nobody to disagree with.

    So a third of the variance may be their own view, and no less than their criteria's scatter is noise.
    """
    variance = model.crowd.lone * model.crowd.usual / ratings.item_count
    if ratings.by_criterion is not None:
        variance += np.bincount(ratings.item, ratings.scatter) / ratings.item_count**2
    (score, low, high), reach = levels, Z_90 * np.sqrt(variance)
    return np.array([score, np.minimum(low, score - reach), np.maximum(high, score + reach)])
