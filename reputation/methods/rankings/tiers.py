"""Lists as tiers: runs of entries that tie. Each tier is above the next."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask, gather_runs
from reputation.kernels.compiled import in_place
from reputation.methods.positions import position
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
    if not rankings.below.any():
        return np.zeros(len(rankings.below), int)
    return np.where(rankings.below, rankings.n_items - np.diff(rankings.start), 0)


def levels(rankings: Rankings) -> Floats:
    """Per entry: the share of its list's other items that it is above, with ties counting a half."""
    _fill_levels(rankings.start, rankings.rank, unlisted(rankings), level := np.empty(len(rankings.item)))
    return level


@in_place
def _fill_levels(start: Ints, rank: Ints, rest: Ints, level: Floats) -> None:
    for each in range(len(rest)):
        first, end = start[each], start[each + 1]
        compared = end - first + rest[each]
        while first < end:
            after = first + 1
            while after < end and rank[after] == rank[first]:
                after += 1
            shared = position(rest[each] + end - after, after - first, compared) if compared > 1 else 0.5
            for entry in range(first, after):
                level[entry] = shared
            first = after


def tells(rankings: Rankings) -> Mask:
    """Per list: whether it puts any item above another."""
    start, rank = rankings.start, rankings.rank
    keep: Mask = (rank[start[:-1]] != rank[start[1:] - 1]) | (unlisted(rankings) > 0)
    return keep


def telling(rankings: Rankings) -> Rankings:
    """Without the lists that put no item above another."""
    return only(rankings, tells(rankings))


def draw_notes(rankings: Rankings) -> list[str]:
    """For a result of the model as printed."""
    draws = np.count_nonzero(~tells(rankings) & (np.diff(rankings.start) > 1))
    return [f"draws left out, as the printed model has none: {draws:,}"] * bool(draws)


def only(rankings: Rankings, keep: Mask) -> Rankings:
    """Some of the lists. Items and raters keep their numbers."""
    if keep.all():
        return rankings
    start, entries = gather_runs(rankings.start, kept := np.flatnonzero(keep))
    return replace(
        rankings,
        rater=rankings.rater[kept],
        below=rankings.below[kept],
        time=rankings.time[kept],
        start=start,
        item=rankings.item[entries],
        rank=rankings.rank[entries],
        optional={name: column[kept] for name, column in rankings.optional.items()},
    )


def spelled_out(rankings: Rankings, chosen: Mask, among: Mask | None = None) -> Rankings:
    """With the chosen top-k lists naming their unlisted items, or those `among` some, as a last tie."""
    chosen = chosen & rankings.below
    if not chosen.any():
        return rankings
    items = np.arange(rankings.n_items) if among is None else np.flatnonzero(among)
    length, column = np.diff(rankings.start), np.full(rankings.n_items, len(items))
    column[items] = np.arange(len(items))
    missing = np.ones((chosen.sum(), len(items) + 1), bool)  # The last column takes the other items.
    missing[np.arange(len(missing)).repeat(length[chosen]), column[rankings.item[chosen.repeat(length)]]] = (
        False
    )
    missing[:, -1], added = False, np.zeros(len(length), int)
    added[chosen] = missing.sum(axis=1)
    ends = rankings.start[1:].repeat(added)
    return replace(
        rankings,
        below=rankings.below & ~chosen,
        start=np.append(0, np.cumsum(length + added)),
        item=np.insert(rankings.item, ends, items[missing.nonzero()[1]]),
        rank=np.insert(rankings.rank, ends, rankings.rank[ends - 1] + 1),
    )
