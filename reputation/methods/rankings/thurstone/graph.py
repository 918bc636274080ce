"""Lists as a graph: a node for each impression that a rater had of an item, and an edge for each "above"."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reputation.arrays import Ints
from reputation.methods.rankings.tiers import Tiers, spelled_out, telling, unlisted
from reputation.snapshot import Rankings

FEW_UNLISTED = 100_000
"""Up to this many unlisted items in all, each gets a node. Beyond it they are pooled."""
UNLISTED_PER_ENTRY = 2
"""A list that names this much of the board is spelled out regardless."""


@dataclass(frozen=True)
class Graph:
    """The first nodes are the entries of `lists`, and the rest are cuts.

    Edges from every member of one tie to every member of the next would be quadratic. A cut is an
    unnamed item between the two, which makes them linear. Cuts are numbered after the board's items.
    """

    lists: Rankings
    n_cuts: int
    item: Ints
    rater: Ints
    """Per node."""
    edges: Ints
    """Rows of a leaf node, and whether it is above its hub."""
    stars: Ints
    """Rows of a hub node and where its edges start and end: one for each step down a list.

    They are ordered by depth, so that neighbours are independent and the processor overlaps them.
    """
    pooled: Ints
    """The lists with unlisted items that have no nodes."""
    floor: Ints
    """Per pooled list: the node that all its unlisted items are under."""

    @classmethod
    def of(cls, rankings: Rankings) -> Self:
        lists = _spell_out_cheap_lists(telling(rankings))
        tiers = Tiers.of(lists)
        size = np.diff(tiers.start)
        per_list, last, pooled = np.diff(tiers.first), tiers.first[1:] - 1, np.flatnonzero(lists.below)

        # Under each tier is a hub, which every edge between it and the next tier touches.
        tied = size > 1
        next_tied, has_hub = np.roll(tied, -1), np.ones(len(tied), bool)
        next_tied[last] = has_hub[last] = lists.below
        hub = np.where(next_tied, tiers.start[:-1], tiers.start[1:])
        cuts = np.flatnonzero(tied & next_tied)
        hub[cuts] = len(lists.item) + np.arange(len(cuts))

        depth = (np.arange(len(tied)) - tiers.first[:-1].repeat(per_list)).astype(np.uint16)
        over = (has_hub & (tied | ~next_tied)) * size
        under = np.roll((tied & (depth > 0)) * size, -1)
        order = np.argsort(depth, kind="stable")
        order = order[(over + under)[order] > 0]
        count = (over + under)[order]
        end = np.cumsum(count)
        # A tier and the next are adjacent, so a hub's leaves are one run of entries.
        place = np.arange(count.sum()) - (end - count + over[order]).repeat(count)
        leaf = tiers.start[order + 1].repeat(count) + place

        rater = lists.rater.repeat(np.diff(lists.start))
        return cls(
            lists,
            n_cuts=len(cuts),
            item=np.append(lists.item, lists.n_items + np.arange(len(cuts))).astype(np.uint32),
            rater=np.append(rater, rater[tiers.start[cuts]]).astype(np.uint32),
            edges=np.column_stack([leaf, place < 0]).astype(np.uint32),
            stars=np.column_stack([hub[order], end - count, end]).astype(np.uint32),
            pooled=pooled,
            floor=hub[last[pooled]],
        )


def _spell_out_cheap_lists(lists: Rankings) -> Rankings:
    rest = unlisted(lists)
    cheap = rest <= UNLISTED_PER_ENTRY * np.diff(lists.start)
    return spelled_out(lists, cheap | (rest[~cheap].sum() <= FEW_UNLISTED))
