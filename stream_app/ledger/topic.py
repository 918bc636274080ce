"""Writes and reads the ledger topic, and refuses one that is no longer whole."""

import sys
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field

from aiokafka import TopicPartition

from state.errors import UnsafeError
from state.position import Fingerprint
from stream_app.kafka import clients
from stream_app.kafka.configs import message_bytes
from stream_app.kafka.fingerprints import check_still_held, record_at
from stream_app.kafka.internals.clients import Producer
from stream_app.kafka.offsets import held_offsets
from stream_app.ledger import records
from stream_app.ledger.merging import Entry, decode_merged
from stream_app.ledger.records import Claim, Command, Events
from stream_app.ledger.tail import TO_RESTORE, Tail
from stream_app.settings import Settings


@dataclass(frozen=True)
class LedgerTopic:
    settings: Settings
    partitions: list[TopicPartition]
    _tails: dict[int, Tail] = field(default_factory=dict, init=False)
    """The partitions that are being read."""

    def partition_of(self, board: str) -> int:
        return records.partition_of(board, len(self.partitions))

    async def append(self, producer: Producer, partition: int, record: Claim | Command) -> int:
        """Returns the record's offset, once it is acknowledged."""
        return await self._send(producer, partition, records.encode(record))

    async def append_events(self, producer: Producer, partition: int, events: Events) -> list[Events]:
        """Returns once they are acknowledged, with any single events that are more than the topic takes."""
        too_large = []
        for part in records.split(events, await message_bytes(producer, self.partitions[0].topic)):
            if isinstance(part, Events):
                too_large.append(part)
            else:
                await self._send(producer, partition, part)
        return too_large

    async def _send(self, producer: Producer, partition: int, message: bytes) -> int:
        headers = records.headers(len(self.partitions))
        stored = await clients.send_one(producer, self.partitions[partition], message, headers)
        if tail := self._tails.get(partition):
            tail.offer(stored)
        return stored.offset

    async def read(self, partition: int, offset: int, end: int = sys.maxsize) -> AsyncGenerator[list[Entry]]:
        """Each poll's records from an offset on, with consecutive events merged. A poll may be empty."""
        where = self.partitions[partition]
        async with clients.consumer(self.settings, max_partition_fetch_bytes=512 * 1024) as consumer:
            self._tails[partition] = tail = Tail(consumer, where, offset)
            try:
                while offset < end:
                    poll = (await tail.poll())[: end - offset]
                    offset += len(poll)
                    yield list(decode_merged(poll, where, len(self.partitions)))
            finally:
                tail.close()
                if self._tails.get(partition) is tail:
                    del self._tails[partition]

    async def read_until(self, partition: int, end: int) -> AsyncGenerator[Entry]:
        """Every record before the offset `end`."""
        async with aclosing(self.read(partition, 0, end)) as polls:
            async for entries in polls:
                for entry in entries:
                    yield entry

    async def verify(self, applied: dict[int, Fingerprint | None]) -> dict[int, int]:
        """Check the ledger, given the last record applied from some partitions. Returns where each ends."""
        last_read = {self.partitions[partition]: last for partition, last in applied.items() if last}
        async with clients.consumer(self.settings) as consumer:
            await check_still_held(self.settings, consumer, last_read, TO_RESTORE)
            held = await held_offsets(consumer, self.partitions)
        for where, offsets in held.items():
            if offsets.start > 0:
                problem = f"the start of {where.topic} is gone from partition {where.partition}"
                raise UnsafeError(f"{problem}, so its boards cannot be rebuilt: restore the topic")
        oldest = next((where for where, offsets in held.items() if offsets), None)
        if oldest and (first := await record_at(self.settings, oldest, 0)):
            records.decode(first, oldest, len(self.partitions))
        return {where.partition: offsets.stop for where, offsets in held.items()}
