"""Lists as a graph: a node for each impression that a rater had of an item, and an edge for each "above"."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from reputation.kernels.arrays import Ints, Mask
from reputation.methods.rankings.thurstone.narrow_ties import NarrowTies
from reputation.methods.rankings.tiers import Tiers, spelled_out, unlisted
from reputation.model.snapshot import Rankings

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
    narrow: NarrowTies
    n_cuts: int
    item: Ints
    rater: Ints
    of_list: Ints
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

    @cached_property
    def compared(self) -> Ints:
        """Per node: how many items its list compares."""
        compared: Ints = (np.diff(self.lists.start) + unlisted(self.lists))[self.of_list]
        return compared

    @classmethod
    def of(cls, rankings: Rankings) -> Self:
        """Each list must put some item above another."""
        lists = _spell_out_cheap_lists(rankings)
        narrow = NarrowTies(lists)
        tiers, pooled = Tiers.of(narrow.broken), np.flatnonzero(lists.below)
        last, tied = tiers.first[1:] - 1, np.diff(tiers.start) > 1
        next_tied = np.roll(tied, -1)
        next_tied[last] = lists.below
        # Under each tier is a hub, which all edges to the next touch: a lone entry of either, or a cut.
        hub = np.where(next_tied, tiers.start[:-1], tiers.start[1:])
        cuts = np.flatnonzero(tied & next_tied)
        hub[cuts] = len(lists.item) + np.arange(len(cuts))
        of_list = np.arange(len(lists.rater)).repeat(np.diff(lists.start))
        item = np.append(lists.item, lists.n_items + np.arange(len(cuts))).astype(np.uint32)
        of_list = np.append(of_list, of_list[tiers.start[cuts]])
        nodes = item, lists.rater[of_list].astype(np.uint32), of_list
        return cls(
            lists, narrow, len(cuts), *nodes, *_stars(tiers, hub, lists.below), pooled, hub[last[pooled]]
        )


def _stars(tiers: Tiers, hub: Ints, pooled: Mask) -> tuple[Ints, Ints]:
    """A hub's leaves are the entries of its tier and the next, other than itself: one run of entries."""
    size, last = np.diff(tiers.start), tiers.first[1:] - 1
    over = np.where(hub == tiers.start[:-1], 0, size)
    under = np.where(hub == tiers.start[1:], 0, np.roll(size, -1))
    over[last[~pooled]] = under[last] = 0
    depth = np.arange(len(size)) - tiers.first[:-1].repeat(np.diff(tiers.first))
    tier = np.argsort(depth.astype(np.uint16), kind="stable")  # NumPy sorts 16 bits in linear time.
    tier = tier[(over + under)[tier] > 0]
    count = (over + under)[tier]
    end = np.cumsum(count)
    offset = np.arange(count.sum()) - (end - under[tier]).repeat(count)
    edges = np.column_stack([tiers.start[tier + 1].repeat(count) + offset, offset < 0])
    return edges.astype(np.uint32), np.column_stack([hub[tier], end - count, end]).astype(np.uint32)


def _spell_out_cheap_lists(lists: Rankings) -> Rankings:
    rest = unlisted(lists)
    cheap = rest <= UNLISTED_PER_ENTRY * np.diff(lists.start)
    return spelled_out(lists, cheap | (rest[~cheap].sum() <= FEW_UNLISTED))
