"""Small ties in long lists.

A tie hands what lies above it to what lies below once for each member, and down a long list that
overcounting compounds. So a narrow tie becomes a run of slots in strict order. Its members share them:
each slot starts from their mean prior, and each member hears the slots' mean message.
"""

from dataclasses import replace

import numpy as np

from reputation.kernels.arrays import Floats
from reputation.methods.rankings.tiers import Tiers
from reputation.model.snapshot import Rankings

FINE = 16
"""A tie is narrow if its list has this many tiers, and room for this many ties of its size."""


class NarrowTies:
    def __init__(self, lists: Rankings) -> None:
        tiers = Tiers.of(lists)
        size, per_list = np.diff(tiers.start), np.diff(tiers.first)
        room = np.where(per_list >= FINE, np.diff(lists.start), 0).repeat(per_list)
        narrow = (size > 1) & (FINE * size <= room)
        is_slot, self._size = narrow.repeat(size), size[narrow]
        self.slots = np.flatnonzero(is_slot)
        self.broken = replace(
            lists, rank=np.where(is_slot, np.arange(len(is_slot)), tiers.start[:-1].repeat(size))
        )
        """The lists, with their narrow ties in an arbitrary order."""

    def evening(self, values: Floats) -> Floats:
        """Given a row for each slot, what to add to it to make it the mean of its tie."""
        total = np.add.reduceat(values, np.cumsum(self._size) - self._size)
        change: Floats = (total / self._size[:, None]).repeat(self._size, axis=0) - values
        return change
