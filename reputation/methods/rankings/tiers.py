"""Lists as tiers: runs of entries that tie. Each tier is above the next, and that is all a list says."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask
from reputation.model.snapshot import Rankings


@dataclass(frozen=True)
class Tiers:
    start: Ints
    """Tier `t` is the entries `start[t]:start[t + 1]`."""
    first: Ints
    """List `k` is the tiers `first[k]:first[k + 1]`."""
    of_entry: Ints

    @classmethod
    def of(cls, rankings: Rankings) -> Self:
        opens = np.ones(len(rankings.item) + 1, bool)
        opens[1:-1] = rankings.rank[1:] != rankings.rank[:-1]
        opens[rankings.start] = True
        number = np.cumsum(opens) - 1
        return cls(np.flatnonzero(opens), number[rankings.start], number[:-1])


def unlisted(rankings: Rankings) -> Ints:
    """Per list: how many items it puts last without naming them."""
    return np.where(rankings.below, rankings.n_items - np.diff(rankings.start), 0)


def levels(rankings: Rankings) -> Floats:
    """Per entry: the share of its list's other items that it is above, with ties counting a half."""
    length, tiers = np.diff(rankings.start), Tiers.of(rankings)
    above = (tiers.start[:-1] + tiers.start[1:] - 1)[tiers.of_entry] / 2 - rankings.start[:-1].repeat(length)
    others = (length + unlisted(rankings) - 1).repeat(length)
    return np.where(others > 0, 1 - above / np.maximum(others, 1), 0.5)


def tells(rankings: Rankings) -> Mask:
    """Per list: whether it puts any item above another."""
    start, rank = rankings.start, rankings.rank
    keep: Mask = (rank[start[:-1]] != rank[start[1:] - 1]) | (unlisted(rankings) > 0)
    return keep


def telling(rankings: Rankings) -> Rankings:
    """Without the lists that tell nothing. Items and raters keep their numbers."""
    start, rank, keep = rankings.start, rankings.rank, tells(rankings)
    if keep.all():
        return rankings
    length = np.diff(start)
    entries = keep.repeat(length)
    return replace(
        rankings,
        rater=rankings.rater[keep],
        below=rankings.below[keep],
        time=rankings.time[keep],
        start=np.append(0, np.cumsum(length[keep])),
        item=rankings.item[entries],
        rank=rank[entries],
    )


def spelled_out(rankings: Rankings, chosen: Mask) -> Rankings:
    """With the chosen top-k lists naming their unlisted items, as a last tie."""
    chosen = chosen & rankings.below
    if not chosen.any():
        return rankings
    length, added = np.diff(rankings.start), unlisted(rankings) * chosen
    missing = np.ones((chosen.sum(), rankings.n_items), bool)
    missing[np.arange(len(missing)).repeat(length[chosen]), rankings.item[chosen.repeat(length)]] = False
    ends = rankings.start[1:].repeat(added)
    return replace(
        rankings,
        below=rankings.below & ~chosen,
        start=np.append(0, np.cumsum(length + added)),
        item=np.insert(rankings.item, ends, missing.nonzero()[1]),
        rank=np.insert(rankings.rank, ends, rankings.rank[ends - 1] + 1),
    )
