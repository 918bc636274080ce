"""Writes and reads the ledger topic, and refuses one that is no longer whole."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from typing import TypeAlias

from aiokafka import TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from state.errors import UnsafeError
from state.position import Fingerprint
from stream_app.kafka import clients
from stream_app.kafka.configs import message_bytes
from stream_app.kafka.fingerprints import check_still_held, fingerprint, record_at, recreated
from stream_app.kafka.internals.clients import Producer
from stream_app.kafka.offsets import held_offsets, held_up_to
from stream_app.ledger import records
from stream_app.ledger.records import Claim, Command, Events, Record
from stream_app.settings import Settings

Entry: TypeAlias = tuple[Fingerprint, Record]

_TO_RESTORE = "to go on from what it holds now, delete both the consumer group and the Redis keys"


@dataclass(frozen=True)
class LedgerTopic:
    settings: Settings
    partitions: list[TopicPartition]

    def partition_of(self, board: str) -> int:
        return records.partition_of(board, len(self.partitions))

    async def append(self, producer: Producer, partition: int, record: Claim | Command) -> int:
        """Returns the record's offset, once it is acknowledged."""
        return (await self._send(producer, partition, [records.encode(record)]))[0][0]

    async def append_events(self, producer: Producer, partition: int, events: Events) -> list[Events]:
        """Returns once they are acknowledged, with any single events that are more than the topic takes."""
        parts = list(records.split(events, await message_bytes(producer, self.partitions[0].topic)))
        await self._send(producer, partition, [part for part in parts if isinstance(part, bytes)])
        return [part for part in parts if isinstance(part, Events)]

    async def _send(self, producer: Producer, partition: int, messages: list[bytes]) -> list[range]:
        headers, to = records.headers(len(self.partitions)), self.partitions[partition]
        return await clients.send_all(producer, to, [(None, message, headers) for message in messages])

    async def read(self, partition: int, offset: int) -> AsyncGenerator[list[Entry]]:
        """Each poll's records from an offset on, for ever. A poll is empty if nothing came for a while."""
        where = self.partitions[partition]
        async with clients.consumer(self.settings, max_partition_fetch_bytes=512 * 1024) as consumer:
            consumer.assign([where])
            consumer.seek(where, offset)
            while True:
                try:
                    poll = (await consumer.getmany(timeout_ms=1000)).get(where, [])
                except OffsetOutOfRangeError:
                    held = (await held_up_to(consumer, {where: offset}))[where]
                    if not held.start <= offset <= held.stop:
                        raise recreated(where, _TO_RESTORE) from None
                    continue
                if poll and (poll[0].offset, poll[-1].offset) != (offset, offset + len(poll) - 1):
                    raise recreated(where, _TO_RESTORE)
                offset += len(poll)
                yield [(fingerprint(one), records.decode(one, where, len(self.partitions))) for one in poll]

    async def read_until(self, partition: int, end: int) -> AsyncGenerator[Entry]:
        """Every record before the offset `end`."""
        async with aclosing(self.read(partition, 0)) as polls:
            reached = 0
            while reached < end:
                for entry in (await anext(polls))[: end - reached]:
                    yield entry
                    reached += 1

    async def verify(self, applied: dict[int, Fingerprint | None]) -> dict[int, int]:
        """Check the ledger, given the last record applied from some partitions. Returns where each ends."""
        last_read = {self.partitions[partition]: last for partition, last in applied.items() if last}
        async with clients.consumer(self.settings) as consumer:
            await check_still_held(self.settings, consumer, last_read, _TO_RESTORE)
            held = await held_offsets(consumer, self.partitions)
        for where, offsets in held.items():
            if offsets.start > 0:
                problem = f"the start of {where.topic} is gone from partition {where.partition}"
                raise UnsafeError(f"{problem}, so its boards cannot be rebuilt: restore the topic")
        oldest = next((where for where, offsets in held.items() if offsets), None)
        if oldest and (first := await record_at(self.settings, oldest, 0)):
            records.decode(first, oldest, len(self.partitions))
        return {where.partition: offsets.stop for where, offsets in held.items()}
