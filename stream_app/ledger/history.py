"""Reads one board's history back out of the ledger, without writing anything."""

from dataclasses import replace

import numpy as np

from reputation.errors import InputError
from reputation.events.times import unix_seconds
from reputation.events.types import Rating
from reputation.kernels.arrays import pick
from reputation.model.batch import Action, Batch, Order
from reputation.model.definition import Definition
from reputation.model.logs import Log, RankingLog, RatingLog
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
    def __init__(self, board: str) -> None:
        self._board, self._replica = board, Replica()
        self._batches: list[Batch] = []

    def add(self, offset: int, record: Record) -> None:
        if isinstance(record, Events):
            if self._board in record.batch.boards:
                mine = record.batch.board == record.batch.boards.index(self._board)
                events, rejections = self._replica.apply_events(record.take(mine.nonzero()[0]))
                accepted = np.delete(np.arange(len(events.batch)), [each.row for each in rejections])
                self._batches.append(events.batch.take(accepted))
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
        batches = [
            batch.take(np.flatnonzero([id_ not in banned for id_ in batch.rater])) for batch in self._batches
        ]
        if definition.scale:
            return _rating_log(self._board, batches), definition
        events = [batch.event(row) for batch in batches for row in range(len(batch))]
        rankings = [event for event in events if not isinstance(event, Rating)]
        rankings.sort(key=lambda event: unix_seconds(event.time))
        return RankingLog(self._board, rankings), definition


def _rating_log(board: str, batches: list[Batch]) -> RatingLog:
    raters: dict[str, int] = {}
    items: dict[str, int] = {}
    rater = np.array(
        [raters.setdefault(id_, len(raters)) for batch in batches for id_ in batch.rater], np.int32
    )
    item = np.array([items.setdefault(id_, len(items)) for batch in batches for id_ in batch.item], np.int32)
    value = np.concatenate([np.zeros(0), *(batch.value for batch in batches)])
    time = np.concatenate([np.zeros(0), *(batch.time for batch in batches)])
    log = RatingLog(board, list(raters), list(items), rater, item, value, time)
    return log[np.argsort(time, kind="stable")]


def _without_item(batch: Batch, item: str) -> Batch:
    """A ranking that listed nothing else becomes a retraction, since it still replaced the one before."""
    action, orders = batch.action.copy(), {}
    for row, order in batch.orders.items():
        kept = np.flatnonzero([listed != item for listed in order.items])
        if len(kept):
            orders[row] = Order(pick(order.items, kept), pick(order.ranks, kept), order.below)
        else:
            action[row] = Action.RETRACT_RANKING
    others = (action >= Action.RANK) | np.array([id_ != item for id_ in batch.item], bool)
    return replace(batch, action=action, orders=orders).take(others.nonzero()[0])
