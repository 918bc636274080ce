"""Merge each ring into one rater, who gives every item the members' mean."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reputation.arrays import Floats, Ints
from reputation.methods.ratings.calibrated.votes import Table


@dataclass(frozen=True)
class Voices:
    table: Table
    """Its raters are the voices."""
    of_rater: Ints
    say: Floats
    """Per voice: the share of its ratings given together. The rest may be cover, so it earns no weight."""
    of_rating: Ints | None
    """The row of `table` that each rating went into, if any were merged."""

    @classmethod
    def of(cls, table: Table, leader: Ints) -> Self:
        leads = leader == np.arange(len(leader))
        if leads.all():
            return cls(table, leader, np.ones(len(leader)), None)
        voice = (leads.cumsum() - 1).take(leader)
        members = np.bincount(voice)
        merging = (members > 1).take(voice).take(table.rater)
        pair = voice.take(table.rater[merging]) * table.n_items + table.item[merging]
        # A voice speaks when its first member did, and in that row's place.
        rows = np.flatnonzero(merging)
        by_time = np.argsort(table.time[rows], kind="stable")
        rows = rows[by_time]
        _, first, which = np.unique(pair[by_time], return_index=True, return_inverse=True)
        value, kept = table.value.copy(), ~merging
        value[rows[first]] = np.bincount(which, table.value[rows]) / np.bincount(which)
        kept[rows[first]] = True
        row = kept.cumsum() - 1
        row[rows] = row[rows[first]][which]
        merged = Table.of(voice.take(table.rater[kept]), table.item[kept], value[kept], table.time[kept])
        overlap = 1 - merged.count / np.bincount(voice, table.count)
        say = np.divide(overlap, 1 - 1 / members, out=np.ones(len(members)), where=members > 1)
        return cls(merged, voice, say, row)

    def share_out(self, per_vote: Floats) -> Floats:
        """Divide an amount for each of the voices' votes among the ratings behind it."""
        per_row = np.empty(len(per_vote))
        per_row[self.table.row_of_vote] = per_vote
        if self.of_rating is None:
            return per_row
        return (per_row / np.bincount(self.of_rating)).take(self.of_rating)
