"""Publishes the items and raters that a rating has moved, and the items whose live score a pass has."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator
from itertools import repeat, zip_longest
from typing import Any

import numpy as np

from reputation.engine import Engine
from reputation.engine.roster import Roster
from reputation.engine.rows import ITEM
from reputation.engine.tables import with_room
from reputation.events.updates import LiveItem, LiveRater, Version
from reputation.kernels.arrays import Floats, Ints, Records, portions
from reputation.live.basis import Basis
from reputation.live.scores import LiveScores
from reputation.scoring.passes import Columns
from stream_app.worker.publishing.output_partition import OutputPartition
from stream_app.worker.publishing.published import differs
from stream_app.worker.publishing.recall import Held, Recalled
from stream_app.worker.runtime import metrics
from stream_app.worker.runtime.pacer import Pacer

ROWS_PER_SEND = 1000
OWED_PER_SEND = 250
"""What is new waits for so many."""
GATHER_SECONDS = 0.5
"""The items that passes move within this time go out together, and not in a request for each small board."""
ROUNDING = 1e-9
"""A new owner sums in another order, so its values may differ from the last one's by this share."""

_SCORES = ("score", "low", "high")
_SHOWN = np.dtype([("known", "?"), ("scores", "<f8", len(_SCORES))])
"""An item's scores on the topic."""


class LivePublisher:
    def __init__(self, engine: Engine, lock: asyncio.Lock, output: OutputPartition, pacer: Pacer) -> None:
        self._engine, self._lock, self._output, self._pacer = engine, lock, output, pacer
        self._woken = asyncio.Event()
        self._oldest: float | None = None
        self._owed: deque[tuple[Ints, Ints]] = deque()
        self._shown, self._knows_topic = np.zeros(0, _SHOWN), False
        self._adopted, self._passed = set[str](), set[str]()
        """The boards whose items a pass may have moved: those being gathered, and those to look at now."""
        self.scores = LiveScores(engine)

    def start(self) -> None:
        """Follow the engine from now on. What has moved so far is left to `republish`."""
        self._engine.items.moved.take()
        self._engine.raters.moved.take()
        self.scores.start()

    def adopt(self, board: str, basis: Basis) -> None:
        """Go on from a pass. Call this while the engine is at rest."""
        self.scores.adopt(board, basis)
        if not self._adopted:
            asyncio.get_running_loop().call_later(GATHER_SECONDS, self._end_gathering)
        self._adopted.add(board)

    def wake(self, oldest: float | None = None) -> None:
        """`oldest` is when the oldest of the new events reached Kafka."""
        self._oldest = self._oldest or oldest
        self._woken.set()

    def republish(self, recalled: Recalled | None = None) -> None:
        """Send every key again, unless it is `recalled` as it should be. They go behind whatever is new."""
        items, raters = _ever_live(self._engine.items), _ever_live(self._engine.raters)
        if recalled:
            self._recall_scores(recalled["item"], items)
            items = _differing(self._engine.items, recalled["item"], items)
            raters = _differing(self._engine.raters, recalled["rater"], raters)
        self._owed, self._knows_topic = deque(_in_portions(items, raters, OWED_PER_SEND)), True
        self.wake()

    async def run(self) -> None:
        while await self._woken.wait():
            began = time.monotonic()
            async with self._lock:
                self._woken.clear()
                items, raters = self._engine.items.moved.take(), self._engine.raters.moved.take()
                oldest, self._oldest = self._oldest, None
            for portion in _in_portions(items, raters, ROWS_PER_SEND):
                await self._publish(*portion)
            if oldest:
                metrics.LIVE_LATENCY.observe(time.time() - oldest)
            if self._passed and self._knows_topic and not self._owed:
                async with self._lock:
                    self._owed.extend(_in_portions(self._moved_by_passes(), raters[:0], OWED_PER_SEND))
            if self._owed:
                await self._publish(*self._owed.popleft())
                self._woken.set()
            await self._pacer.rest(len(items) + len(raters), time.monotonic() - began)

    def _end_gathering(self) -> None:
        self._passed, self._adopted = self._passed | self._adopted, set()
        self.wake()

    def _recall_scores(self, held: Held, items: Ints) -> None:
        self._shown = with_room(self._shown, self._engine.items.size)
        items = held.among(items[~self._shown["known"][items]])
        self._show(items, np.array([held.column(name, items) for name in _SCORES]))

    def _moved_by_passes(self) -> Ints:
        engine, boards, self._passed = self._engine, self._passed, set()
        items = np.concatenate([engine.items.on_board(engine.boards.find(each) or 0) for each in boards])
        self._shown = with_room(self._shown, engine.items.size)
        items = items[self._shown["known"][items]]
        scale = engine.boards.rows[engine.items.rows["board"][items]]
        moved = differs(self._shown["scores"][items].T, self.scores.read(items), scale["high"] - scale["low"])
        owed: Ints = items[moved.any(axis=0)]
        return owed

    def _show(self, items: Ints, scores: Floats) -> None:
        self._shown = with_room(self._shown, self._engine.items.size)
        self._shown["known"][items], self._shown["scores"][items] = True, scores.T

    async def _publish(self, items: Ints, raters: Ints) -> None:
        version = self._output.next_version()
        async with self._lock:
            item_keys, item_updates = self._updates(self._engine.items, items, version)
            rater_keys, rater_updates = self._updates(self._engine.raters, raters, version)
        await self._output.publish(version, item_keys + rater_keys, item_updates + rater_updates)

    def _updates(self, roster: Roster, rows: Ints, version: Version) -> tuple[list[Any], list[Any]]:
        records, ids = roster.rows.take(rows), roster.ids(rows)
        boards, count = self._engine.boards.names(records["board"]), records["count"]
        fields = *(column.tolist() for column in _columns(records).values()), repeat(version)
        updates: list[Any]
        if roster is self._engine.items:
            self._show(rows, scores := self.scores.read(rows))
            subject, updates = "item", list(map(LiveItem, boards, ids, *fields, *scores.tolist()))
        else:
            subject, updates = "rater", list(map(LiveRater, boards, ids, *fields))
        for gone in (count == 0).nonzero()[0].tolist():
            updates[gone] = None
        return list(zip(boards, repeat(subject), ids, strict=False)), updates


def _columns(records: Records) -> Columns:
    """The fields of an update that the engine keeps, in their order."""
    count = records["count"]
    mean = {"mean": records["total"] / np.maximum(count, 1)} if records.dtype == ITEM else {}
    return {"count": count, **mean, "mizzaro": records["score"], "steadiness": records["steadiness"]}


def _ever_live(roster: Roster) -> Ints:
    return roster.rows["ever_live"][: roster.size].nonzero()[0]


def _differing(roster: Roster, held: Held, rows: Ints) -> Ints:
    """The rows that the topic lacks, has wrong, or should no longer have."""
    present = held.among(rows)
    columns = _columns(roster.rows.take(present))
    same = [np.isclose(held.column(name, present), each, ROUNDING, 0) for name, each in columns.items()]
    return np.setdiff1d(np.union1d(rows[roster.rows["count"][rows] > 0], present), present[np.all(same, 0)])


def _in_portions(items: Ints, raters: Ints, size: int) -> Iterator[tuple[Ints, Ints]]:
    return zip_longest(portions(items, size), portions(raters, size), fillvalue=items[:0])
