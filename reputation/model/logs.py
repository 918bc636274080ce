"""One board's history, as read from a file or simulated, in the order that it is applied."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np

from reputation.events.types import Event, Rating, Retraction, make_event
from reputation.kernels.arrays import Floats, Ints, Mask, pick, renumber
from reputation.model.knowledge import Knowledge
from reputation.model.ranking_log import RankingLog
from reputation.model.table import Ids, Table


@dataclass(frozen=True)
class RatingLog(Table):
    """Row `k` says that `raters[rater[k]]` gave `items[item[k]]` a `value[k]`, or retracted it if NaN.

    `time` is Unix seconds, or `UNDATED`. A log from a file has `line` too, which says where each row is.
    """

    kind: ClassVar[Literal["ratings"]] = "ratings"
    board: str
    raters: Sequence[str]
    items: list[str]
    origin: str = "row"
    """What `line` counts, such as "ratings.csv, line"."""
    knowledge: Knowledge = field(default=Knowledge(), kw_only=True)

    @classmethod
    def of(cls, board: str, rows: Table, origin: str = "row") -> Self:
        """From a table whose `rater` and `item` are `Ids`."""
        columns = {name: column for name, column in rows.columns.items() if name not in ("board", "list")}
        columns |= {"rater": rows.rater.number, "item": rows.item.number}
        return cls(board, rows.rater.names, list(rows.item.names), origin, columns=columns)

    def __getitem__(self, rows: slice | Ints | Mask) -> Self:
        return replace(self, columns={name: column[rows] for name, column in self.columns.items()})

    def pairs(self) -> Ints:
        """A number for each row's rater and item."""
        pair: Ints = np.multiply(self.rater, len(self.items), dtype=np.int64)
        pair += self.item
        return pair

    @cached_property
    def criteria(self) -> Ids:
        """Each row's criterion, with "" for none."""
        return Ids.of([name or "" for name in self.criterion.tolist()])

    def keys(self) -> Ints:
        """A number for each row's rater, item and criterion. A row replaces the earlier ones with its key."""
        if "criterion" not in self.columns:
            return self.pairs()
        return renumber(self.pairs())[1].astype(np.int64) * len(self.criteria.names) + self.criteria.number

    @cached_property
    def repeated(self) -> Ints:
        """In order, the key of each row that a later one replaces."""
        ordered = self.keys()
        ordered.sort()
        repeated: Ints = ordered[1:][ordered[1:] == ordered[:-1]]
        return repeated

    def locate(self, row: int) -> str:
        """Where a user will find this row."""
        return f"{self.origin} {self.line[row] if 'line' in self.columns else row + 1}"

    def with_time(self, time: Floats) -> Self:
        return self.with_columns(time=time)

    def as_events(self) -> Iterator[Event]:
        """Each states its board and its time, so an undated row cannot pass for a new one."""
        ids, optional = (pick(self.raters, self.rater), pick(self.items, self.item)), self.optional
        rows = zip(*ids, self.value.tolist(), self.time.tolist(), strict=True)
        for row, (rater, item, value, time) in enumerate(rows):
            if not (optional or math.isnan(value)):
                yield Rating(rater, item, value, board=self.board, time=time)
                continue
            given = {name: column.item(row) for name, column in optional.items()} | {"value": value}
            struct = Retraction if math.isnan(value) else Rating
            yield make_event(struct, given, rater=rater, item=item, board=self.board, time=time)


Log: TypeAlias = RatingLog | RankingLog
