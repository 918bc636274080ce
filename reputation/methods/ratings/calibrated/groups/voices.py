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
    merged: Ints
    company: Ints
    """The rows of the members' ratings, and for each how many ratings it was merged with, itself included."""

    @classmethod
    def of(cls, table: Table, leader: Ints) -> Self:
        leads = leader == np.arange(len(leader))
        if leads.all():
            return cls(table, leader, np.ones(len(leader)), leader[:0], leader[:0])
        voice = (leads.cumsum() - 1).take(leader)
        members = np.bincount(voice)
        kept = (members == 1).take(voice)[table.rater]
        rows = np.flatnonzero(~kept)
        rows = rows[np.argsort(table.time[rows], kind="stable")]  # A voice speaks when its first member did.
        pair = voice[table.rater[rows]] * table.votes.n_items + table.item[rows]
        _, first, which, company = np.unique(pair, return_index=True, return_inverse=True, return_counts=True)
        value = table.value.copy()
        kept[rows[first]], value[rows[first]] = True, np.bincount(which, table.value[rows]) / company
        voices = Table.of(voice[table.rater[kept]], table.item[kept], value[kept], table.time[kept])
        overlap = 1 - voices.votes.per_rater / np.bincount(voice, table.votes.per_rater)
        say = np.divide(overlap, 1 - 1 / members, out=np.ones(len(members)), where=members > 1)
        return cls(voices, voice, say.clip(max=1), rows, company[which])

    def share_out(self, weight: Floats, rater: Ints) -> Floats:
        """Each rating's weight, given each voice's and each rating's rater."""
        shared = weight.take(self.of_rater)[rater]
        shared[self.merged] /= self.company
        return shared
