"""Parts of a board that share no rater. One may have better items, or only kinder raters."""

import numpy as np

from reputation.kernels.arrays import Floats
from reputation.methods.links import linked
from reputation.methods.statistics import Z_90
from reputation.methods.votes import Votes


def allow_for_parts(votes: Votes, scores: Floats) -> tuple[Floats, list[str]]:
    """Widen the intervals among rows of scores, low ends and high ends, and say so.

    A part's distance from the other parts could be its raters' doing, the more so the fewer they are.
    """
    part = linked(votes.start, votes.item, votes.n_items)
    if not part.any():
        return scores, []
    score, size = scores[0], np.bincount(part)[part]
    total, raters = np.bincount(part, score)[part], np.bincount(part[votes.item[votes.start[:-1]]])[part]
    # A lone item's distance is its own, and its interval already allows for its raters.
    distance = (
        (total / size - (score.sum() - total) / (len(score) - size)) * (1 - size / len(score)) * (size > 1)
    )
    reach = np.sqrt((scores[1:] - score) ** 2 + Z_90**2 * distance**2 / raters)
    note = (
        f"the items fall into {np.count_nonzero(part == np.arange(len(part))):,} parts that share no rater, "
        f"the largest with {size.max():,} of {len(part):,} items: "
        "a gap between parts may be one between their raters"
    )
    return np.array([score, score - reach[0], score + reach[1]]), [note]
