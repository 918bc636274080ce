"""What a batch pass reads: one board at one moment, copied out of the engine."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask
from reputation.model.scale import Scale

UNDATED = -62135596800.0
"""The time of a row that has none: the start of year 1, so older than any real event."""


@dataclass(frozen=True)
class Snapshot:
    """Raters and items are numbered from 0 with no gaps, and each has something that counts.

    Those numbers change between snapshots. The keys do not: they ascend, and name the same rater or
    item in every snapshot of a board.
    """

    rater_key: Ints
    item_key: Ints

    @property
    def n_raters(self) -> int:
        return len(self.rater_key)

    @property
    def n_items(self) -> int:
        return len(self.item_key)


@dataclass(frozen=True)
class Ratings(Snapshot):
    """The ratings that count, at most one per rater and item, in the order that the pairs first arrived."""

    scale: Scale
    rater: Ints
    item: Ints
    value: Floats
    time: Floats
    """Unix seconds, or `UNDATED`."""
    live_score: Floats
    """Each item's Mizzaro score, which the engine keeps up to date."""
    steadiness: Floats
    """Each item's Mizzaro steadiness."""

    @cached_property
    def rater_count(self) -> Ints:
        return np.bincount(self.rater, minlength=self.n_raters)

    @cached_property
    def item_count(self) -> Ints:
        return np.bincount(self.item, minlength=self.n_items)

    @cached_property
    def item_mean(self) -> Floats:
        mean: Floats = np.bincount(self.item, self.value, self.n_items) / self.item_count
        return mean.clip(self.scale.low, self.scale.high)


@dataclass(frozen=True)
class Rankings(Snapshot):
    """The rankings that count. List `k` is the entries `start[k]:start[k + 1]`, best first."""

    rater: Ints
    """Per list."""
    below: Mask
    """Per list: whether the board's other items come below it, rather than being unseen."""
    time: Floats
    """Per list: Unix seconds, or `UNDATED`."""
    start: Ints
    item: Ints
    """Per entry."""
    rank: Ints
    """Per entry: never falls within a list, and equal ranks tie. Only the order of ranks has meaning."""

    @cached_property
    def rater_count(self) -> Ints:
        return np.bincount(self.rater, minlength=self.n_raters)

    @cached_property
    def item_count(self) -> Ints:
        return np.bincount(self.item, minlength=self.n_items)


def renumber(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's place among them.

    >>> [part.tolist() for part in renumber(np.array([9, 4, 9]))]
    [[4, 9], [1, 0, 1]]
    """
    span = int(keys.max(initial=0)) + 1
    if span > 16 * len(keys):  # A small board beside large ones: sorting beats a table of every key.
        distinct, place = np.unique(keys, return_inverse=True)
        return distinct.astype(np.int32), place.astype(np.int32)
    number = np.zeros(span, np.int32)
    number[keys] = 1
    distinct = number.nonzero()[0]
    number[distinct] = np.arange(len(distinct))
    return distinct.astype(np.int32), number.take(keys)
