"""How far the workers' consumer group has read."""

import asyncio

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from stream_app.kafka import clients
from stream_app.settings import Settings

ATTEMPTS = 100


async def committed_offsets(
    settings: Settings, partitions: list[TopicPartition]
) -> dict[TopicPartition, int]:
    """Those that are on record for the current generation of the events topic."""
    async with clients.admin(settings) as admin:
        for attempt in range(1, ATTEMPTS + 1):
            try:
                found = await admin.list_consumer_group_offsets(settings.prefix, partitions=partitions)
                break
            except KafkaError as error:  # A new cluster takes a moment to elect the group's coordinator.
                if not error.retriable or attempt == ATTEMPTS:
                    raise
                await asyncio.sleep(0.1)
    generation = str(settings.events_generation)
    return {partition: at.offset for partition, at in found.items() if at.metadata == generation}
