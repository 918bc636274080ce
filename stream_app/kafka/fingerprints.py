"""Tells whether a partition is still the one that was read before. aiokafka does not see topic ids."""

import zlib

from aiokafka import ConsumerRecord, TopicPartition

from state.errors import UnsafeError
from state.position import Fingerprint
from stream_app.kafka import clients
from stream_app.settings import Settings


def fingerprint(record: ConsumerRecord) -> Fingerprint:
    return Fingerprint(record.offset, zlib.crc32(record.value or b"", record.timestamp & 0xFFFFFFFF))


async def record_at(settings: Settings, partition: TopicPartition, offset: int) -> ConsumerRecord | None:
    """The first record from an offset that is within the partition's bounds."""
    async with clients.consumer(settings, max_partition_fetch_bytes=1, fetch_max_wait_ms=10) as consumer:
        consumer.assign([partition])
        consumer.seek(partition, offset)
        while await consumer.position(partition) == offset:
            for (record,) in (await consumer.getmany(timeout_ms=100, max_records=1)).values():
                return record
    return None


async def still_holds(settings: Settings, partition: TopicPartition, read: Fingerprint, held: range) -> bool:
    """`held` is the offsets that the partition has now. A record that has expired proves nothing."""
    if read.offset not in held:
        return read.offset < held.start
    record = await record_at(settings, partition, read.offset)
    return record is not None and fingerprint(record) == read


def recreated(partition: TopicPartition, remedy: str) -> UnsafeError:
    problem = f"{partition.topic} was recreated or truncated"
    detail = f"partition {partition.partition} no longer holds what was read from it"
    return UnsafeError(f"{problem}: {detail}; {remedy}")
