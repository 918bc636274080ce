"""Which offsets a partition holds, and how far the workers' consumer group has read."""

import asyncio

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError

ATTEMPTS = 100


async def committed_offsets(
    admin: AIOKafkaAdminClient, group: str, partitions: list[TopicPartition], generation: int | None = None
) -> dict[TopicPartition, int]:
    """Those that are on record, for one generation of the events topic or for any."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            found = await admin.list_consumer_group_offsets(group, partitions=partitions)
            break
        except KafkaError as error:  # A new cluster takes a moment to elect the group's coordinator.
            if not error.retriable or attempt == ATTEMPTS:
                raise
            await asyncio.sleep(0.1)
    return {
        partition: at.offset
        for partition, at in found.items()
        if at.offset >= 0 and (generation is None or at.metadata == str(generation))
    }


async def held_offsets(client: AIOKafkaConsumer, among: list[TopicPartition]) -> dict[TopicPartition, range]:
    starts, ends = await client.beginning_offsets(among), await client.end_offsets(among)
    return {partition: range(starts[partition], ends[partition]) for partition in among}
