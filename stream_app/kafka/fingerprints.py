"""Tells whether a partition is still the one that was read before. aiokafka does not see topic ids."""

import zlib
from collections.abc import Mapping

from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError, StaleMetadata

from state.errors import UnsafeError
from state.position import Fingerprint
from stream_app.kafka import clients
from stream_app.kafka.internals.clients import Consumer
from stream_app.kafka.offsets import held_up_to
from stream_app.settings import Settings


def fingerprint(record: ConsumerRecord) -> Fingerprint:
    return Fingerprint(record.offset, zlib.crc32(record.value or b"", (record.timestamp or 0) & 0xFFFFFFFF))


async def record_at(settings: Settings, partition: TopicPartition, offset: int) -> ConsumerRecord | None:
    """The first record from an offset that was just seen to be within the partition's bounds."""
    async with clients.consumer(settings, max_partition_fetch_bytes=1, fetch_max_wait_ms=10) as consumer:
        consumer.assign([partition])
        consumer.seek(partition, offset)
        try:
            while await consumer.position(partition) == offset:
                for (record,) in (await consumer.getmany(timeout_ms=100, max_records=1)).values():
                    return record
        except OffsetOutOfRangeError:
            raise StaleMetadata(f"the bounds of {partition.topic} have just moved") from None
    return None


async def check_still_held(
    settings: Settings, probe: Consumer, last_read: Mapping[TopicPartition, Fingerprint], remedy: str
) -> None:
    """Refuse a partition that no longer holds what was read from it. An expired record proves nothing."""
    held = await held_up_to(probe, {partition: read.offset + 1 for partition, read in last_read.items()})
    for partition, read in last_read.items():
        if read.offset >= held[partition].start:
            record = (
                await record_at(settings, partition, read.offset) if read.offset in held[partition] else None
            )
            if record is None or fingerprint(record) != read:
                raise recreated(partition, remedy)


def recreated(partition: TopicPartition, remedy: str) -> UnsafeError:
    problem = f"{partition.topic} was recreated or truncated"
    detail = f"partition {partition.partition} no longer holds what was read from it"
    return UnsafeError(f"{problem}: {detail}; {remedy}")
