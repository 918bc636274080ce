"""Finds the five topics, or makes them with the settings that the guarantees rest on."""

import asyncio
import logging
from typing import Any, NamedTuple

from aiokafka import TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import KafkaTimeoutError, NoError, TopicAlreadyExistsError, for_code
from aiokafka.partitioner import DefaultPartitioner

from reputation.errors import ReputationError
from stream_app.kafka import clients
from stream_app.settings import Settings, TopicName

log = logging.getLogger(__name__)

_COMPACTED = {"cleanup.policy": "compact"}
_REQUIRED: dict[TopicName, dict[str, str]] = {
    "ledger": {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"},
    "live": _COMPACTED,
    "scores": _COMPACTED,
}
_DAY_MS = 24 * 3600 * 1000
_SMALL_SEGMENTS = {"segment.bytes": str(64 << 20), "segment.ms": str(_DAY_MS)}
"""Kafka compacts only closed segments, and by default closes one after a gigabyte or a week."""
_SET_ON_TOPIC = 1
"""Kafka's `ConfigSource` for a setting made on the topic itself."""


class Topics(NamedTuple):
    """Each topic's partitions. A board's ledger records and its updates all go to one partition number."""

    events: list[TopicPartition]
    ledger: list[TopicPartition]
    live: list[TopicPartition]
    scores: list[TopicPartition]
    rejected: list[TopicPartition]

    def events_partition(self, board: str) -> TopicPartition:
        """Where our own producers send a board's events, so that they keep their order."""
        return DefaultPartitioner()(board.encode(), self.events, self.events)


async def ensure_topics(settings: Settings) -> Topics:
    """Make those that are missing."""
    async with clients.admin(settings) as admin:
        await _create_missing(admin, settings)
        return await _wait_for_leaders(admin, settings)


async def find_topics(settings: Settings, *needed: TopicName) -> Topics:
    """The topics as they are now, for callers that must create nothing. A missing one has no partitions."""
    async with clients.admin(settings) as admin:
        topics, _ = await _describe(admin, settings)
    for name in needed:
        if not getattr(topics, name):
            problem = f"there is no topic {settings.topic(name)}"
            raise ReputationError(f"{problem}: no worker has run with this REPUTATION_PREFIX")
    return topics


async def repair_topics(settings: Settings) -> Topics:
    """Also correct any that a broker made by itself, as it does for a client that comes before the worker."""
    topics = await ensure_topics(settings)
    async with clients.admin(settings) as admin:
        for name, required in _REQUIRED.items():
            await _require(admin, settings.topic(name), required)
            if len(getattr(topics, name)) < len(topics.ledger):
                await admin.create_partitions({settings.topic(name): NewPartitions(len(topics.ledger))})
        return await _wait_for_leaders(admin, settings, outputs=len(topics.ledger))


async def _create_missing(admin: AIOKafkaAdminClient, settings: Settings) -> None:
    existing = await admin.list_topics()
    replicas = settings.replication or min(3, len((await admin.describe_cluster())["brokers"]))
    wanted = {
        settings.topic("events"): (settings.partitions, {}),
        settings.topic("ledger"): (settings.partitions, _REQUIRED["ledger"]),
        settings.topic("live"): (settings.partitions, _COMPACTED | _SMALL_SEGMENTS),
        settings.topic("scores"): (settings.partitions, _COMPACTED | _SMALL_SEGMENTS),
        settings.topic("rejected"): (1, {"retention.ms": str(30 * _DAY_MS)}),
    }
    durable = {"min.insync.replicas": str(max(1, replicas - 1))}
    missing = [
        NewTopic(name, partitions, replicas, topic_configs=config | durable)
        for name, (partitions, config) in wanted.items()
        if name not in existing
    ]
    if missing:
        for name, code, message in (await admin.create_topics(missing)).topic_errors:
            _check(code, f"{name}: {message}")


async def _require(admin: AIOKafkaAdminClient, topic: str, required: dict[str, str]) -> None:
    (described,) = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic)])
    ((code, message, _, _, entries),) = described.resources
    _check(code, f"{topic}: {message}")
    current = {name: value for name, value, *_ in entries}
    if any(current.get(name) != value for name, value in required.items()):
        log.warning("setting %s on %s", required, topic)
        # The request replaces all of a topic's own settings, so the others go along.
        kept = {name: value for name, value, _, source, *_ in entries if source == _SET_ON_TOPIC}
        wanted = ConfigResource(ConfigResourceType.TOPIC, topic, kept | required)
        (altered,) = await admin.alter_configs([wanted])
        _check(altered.resources[0][0], f"{topic} needs {required}")


async def _describe(admin: AIOKafkaAdminClient, settings: Settings) -> tuple[Topics, bool]:
    """The topics, and whether each partition has a leader. Asking for one by name could create it."""
    names: Any = Topics._fields
    described = {topic["topic"]: topic["partitions"] for topic in await admin.describe_topics()}
    found = {name: described.get(name, []) for name in map(settings.topic, names)}
    topics = Topics(*([TopicPartition(name, n) for n in range(len(each))] for name, each in found.items()))
    return topics, all(partition["leader"] >= 0 for each in found.values() for partition in each)


async def _wait_for_leaders(admin: AIOKafkaAdminClient, settings: Settings, outputs: int = 0) -> Topics:
    for _ in range(600):
        topics, led = await _describe(admin, settings)
        if led and all(topics) and min(len(topics.live), len(topics.scores)) >= outputs:
            return topics
        await asyncio.sleep(0.05)
    raise KafkaTimeoutError("some partitions have no leader")


def _check(code: int, message: str) -> None:
    if (error := for_code(code)) not in (NoError, TopicAlreadyExistsError):
        raise error(message)
