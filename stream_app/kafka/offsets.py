"""Which offsets a partition holds, and how far the workers' consumer group has read."""

import asyncio
import time
from collections.abc import Iterable, Mapping
from typing import Any

from aiokafka import TopicPartition
from aiokafka.client import CoordinationType
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.protocol.coordination import FindCoordinatorRequest

from stream_app.kafka.errors import check, retry
from stream_app.kafka.internals.clients import Consumer
from stream_app.kafka.internals.connections import Connections

DOUBT_SECONDS = 4
TO_THE_END = {"isolation_level": "read_uncommitted"}
"""For a consumer that counts the lag. Any other sees no further than a transaction that is still open."""


async def committed_offsets(
    connections: Connections, group: str, partitions: list[TopicPartition], generation: int | None = None
) -> dict[TopicPartition, int]:
    """Those that are on record, for one generation of the events topic or for any.

    aiokafka's own call passes over the coordinator's error, and so takes it for a group with no offsets.
    """

    async def ask() -> dict[TopicPartition, int]:
        found = await connections.ask_any(FindCoordinatorRequest(group, CoordinationType.GROUP))
        check(found.error_code, "Describe", group)
        wanted: Any = [(topic, [number]) for topic, number in partitions]
        answer = await connections.send(found.coordinator_id, OffsetFetchRequest(group, wanted))
        check(answer.error_code, "Describe", group)
        offsets = {}
        for topic, entries in answer.topics:
            for number, offset, metadata, code in entries:
                check(code, "Describe", topic)
                if offset >= 0 and (generation is None or metadata == str(generation)):
                    offsets[TopicPartition(topic, number)] = offset
        return offsets

    return await retry(ask)


async def held_offsets(client: Consumer, among: Iterable[TopicPartition]) -> dict[TopicPartition, range]:
    partitions = list(among)
    starts, ends = await client.beginning_offsets(partitions), await client.end_offsets(partitions)
    return {partition: range(starts[partition], ends[partition]) for partition in partitions}


async def held_up_to(client: Consumer, ends: Mapping[TopicPartition, int]) -> dict[TopicPartition, range]:
    """The offsets of partitions that are known to have reached these ends.

    A broker that wakes from a pause answers for a moment as the leader that it was, with the end that it
    knew. So an earlier end is believed only if it lasts.
    """
    deadline = time.monotonic() + DOUBT_SECONDS
    while True:
        asked, held = time.monotonic(), await held_offsets(client, ends)
        if asked > deadline or all(held[partition].stop >= end for partition, end in ends.items()):
            return held
        await asyncio.sleep(DOUBT_SECONDS / 8)


async def event_lag(client: Consumer, group: str, partitions: list[TopicPartition]) -> int:
    """The offsets that the group has yet to read, whether or not it has any members."""
    if not partitions:
        return 0
    committed = await committed_offsets(client.connections, group, partitions)
    held = await held_offsets(client, partitions)
    return sum(len(range(max(committed.get(each, 0), held[each].start), held[each].stop)) for each in held)
