"""Kendall's tau distance: how many pairs of items two orders put the opposite way round."""

import numpy as np

from reputation.kernels.arrays import Floats
from reputation.methods.rankings.tiers import Tiers, spelled_out
from reputation.model.snapshot import Rankings


def votes(scores: Floats) -> Floats:
    """For each pair of items along the last axis: 1 if the first is higher, -1 if lower, and 0 for a tie."""
    first, second = np.triu_indices(scores.shape[-1], 1)
    signs: Floats = np.sign(scores[..., first] - scores[..., second]).astype(np.float32)
    return signs


def rater_votes(rankings: Rankings) -> Floats:
    """A row per rater: their mean vote on each pair, or NaN if no list of theirs compares it."""
    lists = spelled_out(rankings, rankings.below)
    shape = lists.n_raters, lists.n_items * (lists.n_items - 1) // 2
    total, count = np.zeros((2, *shape), np.float32)
    for rater, first, end in zip(lists.rater, lists.start, lists.start[1:], strict=False):
        merit = np.full(lists.n_items, np.nan)
        merit[lists.item[first:end]] = -lists.rank[first:end]
        vote = votes(merit)
        total[rater] += np.nan_to_num(vote)
        count[rater] += ~np.isnan(vote)
    mean: Floats = total / np.where(count, count, np.nan)
    return mean


def share_wrong(guess: Floats, truth: Floats) -> Floats:
    """Of the pairs that the truth orders and a guess compares. A tie is half wrong. No pairs give NaN."""
    agreement = (guess * truth)[..., np.abs(truth) > 0]
    compared = np.sum(~np.isnan(agreement), axis=-1)
    share: Floats = (compared - np.nansum(agreement, -1, float)) / np.where(compared, 2 * compared, np.nan)
    return share


def by_chance(n_items: int) -> Floats:
    """The chance of each distance, from 0 up, for an order drawn at random.

    >>> (6 * by_chance(3)).round(9).tolist()
    [1.0, 2.0, 2.0, 1.0]
    """
    chance = np.ones(1)
    for size in range(2, n_items + 1):
        chance = np.convolve(chance, np.full(size, 1 / size))
    return chance


def rank_frequencies(rankings: Rankings) -> Floats:
    """A row per item: the share of its lists that give it each rank. A tie is spread over its ranks."""
    lists = spelled_out(rankings, rankings.below)
    tiers, offset = Tiers.of(lists), lists.start[:-1].repeat(np.diff(lists.start))
    first, end = (tiers.start[tiers.of_entry + step] - offset for step in (0, 1))
    change = np.zeros((lists.n_items, lists.n_items + 1))
    np.add.at(change, (lists.item, first), 1 / (end - first))
    np.add.at(change, (lists.item, end), -1 / (end - first))
    shares: Floats = change.cumsum(axis=1)[:, :-1] / lists.item_count[:, None]
    return shares.round(12)


def plane(rows: Floats) -> Floats:
    """Classical scaling of the distances between rows of votes. A pair not compared counts as a tie."""
    from scipy.spatial.distance import pdist, squareform

    squares = squareform(pdist(np.nan_to_num(rows), "cityblock") / 2) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    points: Floats = vectors[:, [-1, -2]] * np.sqrt(values[[-1, -2]].clip(0))
    return points
