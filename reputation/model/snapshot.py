"""What a batch pass reads: one board at one moment, copied out of the engine."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from reputation.kernels.arrays import Floats, Ints, Mask
from reputation.model.attributes import ITEM_ATTRIBUTES, RATER_ATTRIBUTES
from reputation.model.scale import Scale
from reputation.model.table import Table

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
    rater_attributes: dict[str, Any] = field(default_factory=dict, kw_only=True)
    item_attributes: dict[str, Any] = field(default_factory=dict, kw_only=True)

    @property
    def raters(self) -> Table:
        """A row for each rater, with a column for each attribute."""
        return Table(columns={"key": self.rater_key} | self.rater_attributes, fields=RATER_ATTRIBUTES)

    @property
    def items(self) -> Table:
        """A row for each item, with a column for each attribute."""
        return Table(columns={"key": self.item_key} | self.item_attributes, fields=ITEM_ATTRIBUTES)

    @property
    def n_raters(self) -> int:
        return len(self.rater_key)

    @property
    def n_items(self) -> int:
        return len(self.item_key)

    @cached_property
    def rater_count(self: Any) -> Ints:
        return np.bincount(self.rater, minlength=self.n_raters)

    @cached_property
    def item_count(self: Any) -> Ints:
        return np.bincount(self.item, minlength=self.n_items)


@dataclass(frozen=True)
class Ratings(Snapshot, Table):
    """The ratings that count, at most one per rater and item, in the order that the pairs first arrived.

    A rater's ratings of an item on several criteria are here as one vote, their mean.
    """

    kind: ClassVar[Literal["ratings"]] = "ratings"
    scale: Scale
    # These four are among its `columns`, and are named here for their types.
    rater: Ints = field(init=False)
    item: Ints = field(init=False)
    value: Floats = field(init=False)
    time: Floats = field(init=False)
    """Unix seconds, or `UNDATED`."""
    live_score: Floats
    """Each item's Mizzaro score, which the engine keeps up to date."""
    steadiness: Floats
    """Each item's Mizzaro steadiness."""
    by_criterion: "Ratings | None" = field(default=None, kw_only=True)
    """If any rating has a criterion: all of them, each with its `criterion` as `Ids` and its `vote`'s row."""

    @property
    def unmerged(self) -> "Ratings":
        return self if self.by_criterion is None else self.by_criterion

    @cached_property
    def item_mean(self) -> Floats:
        """Every rating counts alike, on whatever criterion."""
        ratings = self.unmerged
        mean: Floats = np.bincount(ratings.item, ratings.value, self.n_items) / ratings.item_count
        return mean.clip(self.scale.low, self.scale.high)


@dataclass(frozen=True)
class Rankings(Snapshot):
    """The rankings that count. List `k` is the entries `start[k]:start[k + 1]`, best first."""

    kind: ClassVar[Literal["rankings"]] = "rankings"
    scale: ClassVar[None] = None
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
    optional: dict[str, Any] = field(default_factory=dict, kw_only=True)

    by_criterion: ClassVar[None] = None

    @property
    def unmerged(self) -> "Rankings":
        return self

    @property
    def lists(self) -> Table:
        """A row for each list, with a column for each optional field of a ranking."""
        return Table(columns={"rater": self.rater, "time": self.time} | self.optional)
