"""Reads one board's history back out of the ledger, without writing anything."""

from dataclasses import replace
from typing import Any

import numpy as np

from reputation.errors import InputError
from reputation.kernels.packed_ids import PackedIds
from reputation.model.admission import accepted_rows
from reputation.model.batch import Batch
from reputation.model.definition import Definition
from reputation.model.kinds import KIND_OF, Action
from reputation.model.logs import Log, RatingLog
from reputation.model.ranking_log import RankingLog
from reputation.model.snapshot import UNDATED
from reputation.model.table import Ids, Table
from stream_app.kafka.topics import find_topics
from stream_app.ledger.records import Claim, Delete, Events, Record
from stream_app.ledger.replica import Replica
from stream_app.ledger.topic import LedgerTopic
from stream_app.settings import Settings


async def read_history(settings: Settings, board: str) -> tuple[Log, Definition]:
    """The events that the board accepted, in time order, less those of banned raters and deleted items."""
    ledger = LedgerTopic(settings, (await find_topics(settings, "ledger")).ledger)
    partition, history = ledger.partition_of(board), _History(board)
    async for place, record in ledger.read_until(partition, end=(await ledger.verify({}))[partition]):
        history.add(place.offset, record)
    return history.finish()


class _History:
    """The engine deletes from its state, which has no past, so here deletions are applied to the events.

    A property test holds the two together: the log, replayed, leaves what the replica holds.
    """

    def __init__(self, board: str) -> None:
        self._board, self._replica = board, Replica()
        self._batches: list[Batch] = []

    def add(self, offset: int, record: Record) -> None:
        if isinstance(record, Events):
            if self._board in (boards := record.batch.board).names:
                mine = boards.number == boards.names.index(self._board)
                events, rejections = self._replica.apply_events(record.take(mine.nonzero()[0]))
                self._batches.append(events.batch.take(accepted_rows(len(events.batch), rejections)))
        elif not isinstance(record, Claim) and record.board == self._board:
            took_effect = self._replica.apply_command(offset, record)
            if took_effect and isinstance(record, Delete):
                item = record.item
                self._batches = [] if item is None else [_without_item(each, item) for each in self._batches]

    def finish(self) -> tuple[Log, Definition]:
        engine = self._replica.engine
        definition = engine.boards.definition(self._board)
        if definition is None:
            raise InputError(f"there is no board {self._board!r}")
        banned = set(engine.banned(self._board))
        batches = [_without(batch, batch.rater, banned) for batch in self._batches]
        knowledge = engine.knowledge(self._board)
        if definition.kind == "ratings":
            return replace(_rating_log(self._board, batches), knowledge=knowledge), definition
        events: list[Any] = [batch.event(row) for batch in batches for row in range(len(batch))]
        return replace(RankingLog.of(self._board, events), knowledge=knowledge), definition


def _rating_log(board: str, batches: list[Batch]) -> RatingLog:
    batches = batches or [Batch.of([], UNDATED)]
    columns: dict[str, Any] = {
        name: Ids.of([id_ for batch in batches for id_ in batch.columns[name]]) for name in ("rater", "item")
    }
    for name in {"value", "time"}.union(*(batch.optional for batch in batches)):
        columns[name] = np.concatenate([getattr(batch, name) for batch in batches])
    log = RatingLog.of(board, Table(columns=columns))
    return log[np.argsort(log.time, kind="stable")]


def _without(batch: Batch, column: PackedIds, ids: set[str]) -> Batch:
    return batch.take(np.flatnonzero([id_ not in ids for id_ in column]))


def _without_item(batch: Batch, item: str) -> Batch:
    """A ranking that listed nothing else becomes a retraction, since it still replaced the one before."""
    if not len(batch) or KIND_OF[batch.action[0]] == "ratings":
        return _without(batch, batch.item, {item})
    for row in np.flatnonzero(batch.action == Action.RANK):
        if item in (order := batch.order[row]):
            del batch.ranks[row][order.index(item)], order[order.index(item)]
            batch.action[row] = Action.RANK if order else Action.RETRACT_RANKING
    return batch
