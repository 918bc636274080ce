"""Which rankers to believe, going by the trusted ones."""

import numpy as np

from reputation.kernels.arrays import Floats, Mask
from reputation.methods.credence import Anchors, judge_credence
from reputation.methods.rankings.polls import poll_rankings
from reputation.methods.rankings.tiers import spelled_out
from reputation.methods.votes import per_rater
from reputation.methods.weights import Weights
from reputation.model.snapshot import Rankings

MOST_SPELLED, FEWEST_FAVOURITES = 2_000_000, 20
"""The unlisted items that are spelled out in all lists together, and the fewest to try in each."""


def rankers_credence(lists: Rankings, weights: Weights) -> Floats | None:
    """Per rater, or None if all are believed in full. `weights` are per list."""
    if not (trusted := lists.raters.trusted).any():
        return None
    if lists.below.any():  # Two camps' top-k lists may share no item, and differ only in what they leave out.
        lists = spelled_out(lists, lists.below, _favourites(lists, trusted))
    poll, vote = poll_rankings(lists)
    by_vote = weights.take(np.arange(len(lists.rater)).repeat(np.diff(lists.start))).heaviest(vote)
    credence = judge_credence(poll.votes, by_vote.both, Anchors(trusted, np.full(lists.n_items, np.nan)))
    return None if credence is None else per_rater(poll.votes, credence)


def _favourites(lists: Rankings, trusted: Mask) -> Mask:
    """The items that take the largest share of the trusted raters' places and of everyone's together."""
    most = max(MOST_SPELLED // len(lists.rater), FEWEST_FAVOURITES)
    theirs = np.bincount(lists.item, trusted[lists.rater].repeat(np.diff(lists.start)), lists.n_items)
    share = theirs / theirs.sum() + lists.item_count / len(lists.item)
    favourites: Mask = share > (np.sort(share)[-most - 1] if lists.n_items > most else 0)
    return favourites
