"""The history of a board of rankings, in the order that it is applied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import ClassVar, Literal, Self

import numpy as np

from reputation.events.types import Ranking, Retraction, make_event, order_of
from reputation.kernels.arrays import Floats, Ints, gather_runs, pick, renumber
from reputation.model.batch import Batch
from reputation.model.knowledge import Knowledge
from reputation.model.snapshot import UNDATED
from reputation.model.table import Ids, Table


@dataclass(frozen=True)
class RankingLog(Table):
    """Row `k` says that `raters[rater[k]]` gave the ranking `lists[list[k]]`, or retracted it if it is empty.

    Its entries are `start[k]:start[k + 1]`, best first. The other columns are `below` and `time`, as in a
    snapshot, and any optional fields.
    """

    kind: ClassVar[Literal["rankings"]] = "rankings"
    board: str
    raters: Sequence[str]
    items: Sequence[str]
    lists: Sequence[str]
    """With "" for a ranking that has no id. Only `as_events` reads them, so they may be made on demand."""
    start: Ints
    item: Ints
    rank: Ints
    """Per entry: from 0 in each ranking, with no gaps."""
    knowledge: Knowledge = field(default=Knowledge(), kw_only=True)

    @classmethod
    def of(cls, board: str, events: Sequence[Ranking | Retraction]) -> Self:
        """The events are put in time order.

        >>> log = RankingLog.of("jury", [Ranking("ann", ["a", ["b", "c"]]), Retraction("bo")])
        >>> log.start.tolist(), log.rank.tolist()
        ([0, 3, 3], [0, 1, 1])
        """
        batch = Batch.of(events, UNDATED)
        orders, ranks, below = (batch.columns.get(name, []) for name in ("order", "ranks", "below"))
        ids = {"rater": Ids.of(batch.rater.tolist()), "list": Ids.of(batch.item.tolist())}
        rows = Table(columns=ids | {"time": batch.time, "below": np.array(below, bool)} | batch.optional)
        item, rank = Ids.of(list(chain.from_iterable(orders))), np.fromiter(chain.from_iterable(ranks), int)
        log = cls.of_rows(board, rows, np.cumsum([0, *map(len, orders)]), item, rank)
        return log.take(np.argsort(log.time, kind="stable"))

    @classmethod
    def of_rows(cls, board: str, rows: Table, start: Ints, item: Ids, rank: Ints) -> Self:
        """From a table with a row for each ranking, whose `rater` and `list` are `Ids`, and their entries."""
        columns = rows.columns | {"rater": rows.rater.number, "list": rows.list.number}
        names = rows.rater.names, item.names, rows.list.names
        return cls(board, *names, start, item.number, rank.astype(np.int32), columns=columns)

    def __getitem__(self, rows: slice) -> Self:
        return self.take(np.arange(*rows.indices(len(self))))

    def take(self, rows: Ints) -> Self:
        start, entries = gather_runs(self.start, rows)
        return replace(super().take(rows), start=start, item=self.item[entries], rank=self.rank[entries])

    def part(self, board: str, rows: Ints) -> Self:
        """Some rows as a board of their own, with only the ids that they use."""
        log = self.take(rows)
        rater, list_id = _in_use(self.raters, log.rater), _in_use(self.lists, log.list)
        item = _in_use(self.items, log.item)
        return self.of_rows(board, log.with_columns(rater=rater, list=list_id), log.start, item, log.rank)

    def with_time(self, time: Floats) -> Self:
        return self.with_columns(time=time)

    @property
    def events(self) -> tuple[Ranking | Retraction, ...]:
        return tuple(self.as_events())

    def as_events(self) -> Iterator[Ranking | Retraction]:
        """Each states its board and its time, so an undated one cannot pass for a new one."""
        items, ranks, optional = pick(self.items, self.item), self.rank.tolist(), self.optional
        ids = pick(self.raters, self.rater), pick(self.lists, self.list)
        rows = zip(*ids, self.time.tolist(), self.below.tolist(), pairwise(self.start.tolist()), strict=True)
        for row, (rater, list_id, time, below, (first, end)) in enumerate(rows):
            given = {name: column.item(row) for name, column in optional.items()}
            fields = {"rater": rater, "list": list_id or None, "board": self.board, "time": time}
            if first == end:
                yield make_event(Retraction, given, **fields)
            else:
                order, unlisted = order_of(items[first:end], ranks[first:end]), "below" if below else "unseen"
                yield make_event(Ranking, given, order=order, unlisted=unlisted, **fields)


def _in_use(names: Sequence[str], number: Ints) -> Ids:
    used, number = renumber(number)
    return Ids(pick(names, used), number)
