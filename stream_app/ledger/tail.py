"""Follows one ledger partition, without fetching back what this process has itself appended.

Kafka acknowledges a record, with its offset, once consumers may read it. If that is the next offset to read,
nothing came between, and a fetch could bring nothing else. Otherwise the fetch is waited for.
"""

import asyncio
import time

from aiokafka import TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from stream_app.kafka.fingerprints import recreated
from stream_app.kafka.internals.clients import Consumer
from stream_app.kafka.internals.records import Record
from stream_app.kafka.offsets import held_up_to

TO_RESTORE = "to go on from what it holds now, delete both the consumer group and the Redis keys"

QUIET_SECONDS = 0.05
"""Fetching rests for this long after an append. A record from elsewhere waits no longer to be noticed."""
SHARED_SECONDS = 5
"""It does not rest at all for this long after such a record, since more are likely."""
MOST_KEPT = 16
"""Appended records that wait in memory for a reader that is behind. It fetches any more."""


class Tail:
    def __init__(self, consumer: Consumer, where: TopicPartition, offset: int) -> None:
        consumer.assign([where])
        consumer.seek(where, offset)
        self._consumer, self._where, self._offset = consumer, where, offset
        self._appended: dict[int, Record] = {}
        self._last_appended: int | None = None
        self._shared_until = 0.0
        self._arrived = asyncio.Event()
        self._fetching: asyncio.Task[list[Record]] | None = None
        self._resting: asyncio.TimerHandle | None = None

    def offer(self, record: Record) -> None:
        """A record that this process has appended, as soon as Kafka has acknowledged it."""
        if self._last_appended not in (None, record.offset - 1):
            self._shared_until = time.monotonic() + SHARED_SECONDS
        self._last_appended = record.offset
        if record.offset >= self._offset and len(self._appended) < MOST_KEPT:
            self._appended[record.offset] = record
            self._arrived.set()
        has_all = record.offset < self._offset + len(self._appended)
        if has_all and time.monotonic() >= self._shared_until:
            self._rest()
        else:
            self._resume()

    async def poll(self) -> list[Record]:
        """The next records, in order and each once. There may be none."""
        if self._offset not in self._appended:
            if not self._fetching:
                self._fetching = asyncio.create_task(self._fetch())
                self._fetching.add_done_callback(lambda _: self._arrived.set())
            if not self._fetching.done():
                self._arrived.clear()
                await self._arrived.wait()
        records = self._take_fetched()
        while own := self._appended.get(self._offset + len(records)):
            records.append(own)
        self._offset += len(records)
        self._appended = {offset: own for offset, own in self._appended.items() if offset >= self._offset}
        return records

    def close(self) -> None:
        if self._resting:
            self._resting.cancel()
        if self._fetching:
            self._fetching.cancel()
            self._fetching.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def _fetch(self) -> list[Record]:
        try:
            fetched: list[Record] = (await self._consumer.getmany(timeout_ms=1000)).get(self._where, [])
        except OffsetOutOfRangeError:
            offset = self._offset
            held = (await held_up_to(self._consumer, {self._where: offset}))[self._where]
            if not held.start <= offset <= held.stop:
                raise recreated(self._where, TO_RESTORE) from None
            return []
        return fetched

    def _take_fetched(self) -> list[Record]:
        if not (self._fetching and self._fetching.done()):
            return []
        fetched, self._fetching = self._fetching.result(), None
        new = [record for record in fetched if record.offset >= self._offset]
        if new and (new[0].offset, new[-1].offset) != (self._offset, self._offset + len(new) - 1):
            raise recreated(self._where, TO_RESTORE)
        return new

    def _rest(self) -> None:
        if self._resting:
            self._resting.cancel()
        self._consumer.pause(self._where)
        self._resting = asyncio.get_running_loop().call_later(QUIET_SECONDS, self._resume)

    def _resume(self) -> None:
        if self._resting:
            self._resting.cancel()
            self._resting = None
            self._consumer.seek(self._where, self._offset)
            self._consumer.resume(self._where)
