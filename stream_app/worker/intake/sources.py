"""Checks that the events topic is still the one that the ledger was made from.

In a recreated topic the offsets start again, and new events would be dropped as repeats.
"""

import logging
import time
from collections import Counter

from aiokafka import TopicPartition
from redis.exceptions import RedisError

from state import activity
from state.errors import UnsafeError
from state.journal import read_head
from state.position import Fingerprint
from stream_app.kafka.fingerprints import check_still_held, recreated
from stream_app.kafka.offsets import committed_offsets, held_offsets, held_up_to
from stream_app.kafka.topics import ensure_topics
from stream_app.worker.runtime import metrics
from stream_app.worker.runtime.resources import Resources

log = logging.getLogger(__name__)


async def where_to_start(resources: Resources, partitions: list[TopicPartition]) -> dict[TopicPartition, int]:
    if not partitions:
        return {}
    last_read = await verify(resources)
    settings = resources.settings
    group, generation = settings.prefix, settings.events_generation
    committed = await committed_offsets(resources.probe.connections, group, partitions, generation)
    held = await held_offsets(resources.probe, partitions)
    for partition in set(partitions) - set(committed):
        # The group's offsets may have expired. Start over, and let the ledger drop the repeats.
        next_unread = last_read[partition].offset + 1 if partition in last_read else held[partition].start
        committed[partition] = min(next_unread, held[partition].start)
    return await skip_expired(resources, committed)


async def skip_expired(resources: Resources, wanted: dict[TopicPartition, int]) -> dict[TopicPartition, int]:
    """The nearest offsets that Kafka still holds. Those skipped are reported."""
    held = await held_up_to(resources.probe, wanted)
    for partition, offset in wanted.items():
        if offset > held[partition].stop:
            raise recreated(partition, _remedy(resources))
        if (expired := held[partition].start - offset) > 0:
            reason = "{:,} offsets of {}, partition {}, expired unread".format(expired, *partition)
            log.error(reason)
            metrics.EVENTS_EXPIRED.inc(expired)
            note = activity.RejectionNote(time.time(), "expired", reason, "")
            resources.notices.post(activity.note_rejections, Counter(expired=expired), [note])
    return {partition: max(offset, held[partition].start) for partition, offset in wanted.items()}


async def verify(resources: Resources) -> dict[TopicPartition, Fingerprint]:
    """Refuse a partition that no longer holds the last record known to have been read. Returns those."""
    last_read = await _last_read(resources)
    for missing in last_read.keys() - (await ensure_topics(resources.settings, "events")).events:
        raise recreated(missing, _remedy(resources))
    await check_still_held(resources.settings, resources.probe, last_read, _remedy(resources))
    return last_read


async def _last_read(resources: Resources) -> dict[TopicPartition, Fingerprint]:
    settings = resources.settings
    try:
        heads = [await read_head(resources.store, each.partition) for each in resources.topics.ledger]
    except RedisError:
        return {}  # The check is repeated, and Redis being away need not stop intake.
    known = sorted((read, source) for head in heads for source, read in head.position.last_read.items())
    newest = max((generation for _, (generation, _) in known), default=0)
    if newest > settings.events_generation:
        raise UnsafeError(
            f"the events topic has moved on to generation {newest}: set REPUTATION_EVENTS_GENERATION"
        )
    return {
        TopicPartition(settings.topic("events"), number): read
        for read, (generation, number) in known
        if generation == settings.events_generation
    }


def _remedy(resources: Resources) -> str:
    return f"to read it afresh, set REPUTATION_EVENTS_GENERATION={resources.settings.events_generation + 1}"
