"""Publishes the items and raters that Mizzaro's update has moved."""

import asyncio
import time
from collections.abc import Iterator
from itertools import repeat, zip_longest
from typing import Any

import numpy as np

from reputation.engine import Engine
from reputation.engine.roster import Roster
from reputation.events.updates import LiveItem, LiveRater, Version
from reputation.kernels.arrays import Ints, portions
from stream_app.worker.publishing.output_partition import OutputPartition
from stream_app.worker.runtime import metrics
from stream_app.worker.runtime.pacer import Pacer

ROWS_PER_SEND = 1000


class LivePublisher:
    def __init__(self, engine: Engine, lock: asyncio.Lock, output: OutputPartition, pacer: Pacer) -> None:
        self._engine, self._lock, self._output, self._pacer = engine, lock, output, pacer
        self._woken = asyncio.Event()
        self._oldest: float | None = None
        self._owed: Iterator[tuple[Ints, Ints]] = iter(())

    def wake(self, oldest: float | None = None) -> None:
        """`oldest` is when the oldest of the new events reached Kafka."""
        self._oldest = self._oldest or oldest
        self._woken.set()

    def republish(self) -> None:
        """Send every key again, a little at a time, behind whatever is new."""
        rosters = self._engine.items, self._engine.raters
        items, raters = (roster.rows["ever_live"][: roster.size].nonzero()[0] for roster in rosters)
        self._owed = _in_portions(items, raters)
        self.wake()

    async def run(self) -> None:
        while await self._woken.wait():
            began = time.monotonic()
            async with self._lock:
                self._woken.clear()
                items, raters = self._engine.items.moved.take(), self._engine.raters.moved.take()
                oldest, self._oldest = self._oldest, None
            for portion in _in_portions(items, raters):
                await self._publish(*portion)
            if oldest:
                metrics.LIVE_LATENCY.observe(time.time() - oldest)
            if owed := next(self._owed, None):
                await self._publish(*owed)
                self._woken.set()
            await self._pacer.rest(len(items) + len(raters), time.monotonic() - began)

    async def _publish(self, items: Ints, raters: Ints) -> None:
        version = self._output.next_version()
        async with self._lock:
            item_keys, item_updates = self._updates(self._engine.items, items, version)
            rater_keys, rater_updates = self._updates(self._engine.raters, raters, version)
        await self._output.publish(version, item_keys + rater_keys, item_updates + rater_updates)

    def _updates(self, roster: Roster, rows: Ints, version: Version) -> tuple[list[Any], list[Any]]:
        records, ids = roster.rows.take(rows), roster.ids(rows)
        boards, count = self._engine.boards.names(records["board"]), records["count"]
        mizzaro = records["score"].tolist(), records["steadiness"].tolist(), repeat(version)
        updates: list[Any]
        if roster is self._engine.items:
            subject, mean = "item", records["total"] / np.maximum(count, 1)
            updates = list(map(LiveItem, boards, ids, count.tolist(), mean.tolist(), *mizzaro))
        else:
            subject, updates = "rater", list(map(LiveRater, boards, ids, count.tolist(), *mizzaro))
        for gone in (count == 0).nonzero()[0].tolist():
            updates[gone] = None
        return list(zip(boards, repeat(subject), ids, strict=False)), updates


def _in_portions(items: Ints, raters: Ints) -> Iterator[tuple[Ints, Ints]]:
    return zip_longest(portions(items, ROWS_PER_SEND), portions(raters, ROWS_PER_SEND), fillvalue=items[:0])
