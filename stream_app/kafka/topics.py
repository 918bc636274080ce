"""Finds the five topics, or makes them with the settings that the guarantees rest on."""

import logging
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple, get_args

from aiokafka import TopicPartition, errors
from aiokafka.admin import NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.partitioner import DefaultPartitioner
from aiokafka.protocol.metadata import MetadataRequest

from reputation.errors import ReputationError
from state.errors import UnsafeError
from stream_app.kafka import clients
from stream_app.kafka.configs import LEAST_LIMIT, Config, read_config
from stream_app.kafka.errors import MissingRightError, check, is_transient, retry
from stream_app.kafka.internals.clients import Admin
from stream_app.kafka.internals.connections import Connections
from stream_app.settings import Settings, TopicName

log = logging.getLogger(__name__)

NAMES: tuple[TopicName, ...] = get_args(TopicName)

_DAY_MS = 24 * 3600 * 1000
_IN_SYNC_LEADERS = {"unclean.leader.election.enable": "false"}
"""Another replica would lack what was acknowledged, and give its offsets to other records."""
_REQUIRED: dict[TopicName, dict[str, str]] = {
    "events": _IN_SYNC_LEADERS,
    "ledger": {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"} | _IN_SYNC_LEADERS,
    "live": {"cleanup.policy": "compact"},
    "scores": {"cleanup.policy": "compact"},
    "rejected": {},
}
_OUTPUT = {"segment.bytes": str(64 << 20), "segment.ms": str(_DAY_MS), "delete.retention.ms": str(_DAY_MS)}
"""Kafka compacts only closed segments, and by default closes one after a gigabyte or a week."""
_INITIAL: dict[TopicName, dict[str, str]] = {
    "events": {"cleanup.policy": "delete"},
    "ledger": {},
    "live": _OUTPUT,
    "scores": _OUTPUT,
    "rejected": {"cleanup.policy": "delete", "retention.ms": str(30 * _DAY_MS)},
}


class Topics(NamedTuple):
    """Each topic's partitions. A board's ledger records and its updates all go to one partition number.

    A topic that is missing, or that the ACLs hide, has none.
    """

    events: list[TopicPartition]
    ledger: list[TopicPartition]
    live: list[TopicPartition]
    scores: list[TopicPartition]
    rejected: list[TopicPartition]

    def events_partition(self, board: str) -> TopicPartition:
        """Where our own producers send a board's events, so that they keep their order."""
        return DefaultPartitioner()(board.encode(), self.events, self.events)


class _Survey(NamedTuple):
    topics: Topics
    missing: list[TopicName]
    brokers: int


async def find_topics(settings: Settings, *needed: TopicName) -> Topics:
    """The topics as they are now, for callers that must create nothing."""
    async with clients.admin(settings) as admin:
        topics, missing, _ = await retry(partial(_survey, admin.connections, settings, needed))
    for name in needed:
        if name in missing:
            problem = f"there is no topic {settings.topic(name)}"
            raise ReputationError(f"{problem}: no worker has run with this REPUTATION_PREFIX")
    return topics


async def survey_topics(connections: Connections, settings: Settings, *needed: TopicName) -> Topics:
    """Asks once, over connections that are open already, and does not mind a topic that is missing."""
    return (await _survey(connections, settings, needed)).topics


async def ensure_topics(settings: Settings, *needed: TopicName) -> Topics:
    """Make those that are missing. It takes no right to any but the needed ones."""

    async def attempt() -> Topics:
        topics, missing, brokers = await _survey(admin.connections, settings, needed)
        if missing and await _create(admin, settings, missing, brokers, needed):
            raise errors.LeaderNotAvailableError("the new topics have no leaders yet")
        return topics

    async with clients.admin(settings) as admin:
        return await retry(attempt)


async def repair_topics(settings: Settings) -> Topics:
    """Also correct what a broker made by itself or somebody has changed, or else refuse it."""

    async def attempt() -> Topics:
        configs = {name: await read_config(admin.connections, settings.topic(name)) for name in NAMES}
        for name, config in configs.items():
            _refuse_unusable(settings, name, config)
            await _require(admin, settings.topic(name), config, _REQUIRED[name])
        topics, missing, brokers = await _survey(admin.connections, settings, NAMES)
        if missing:
            raise errors.LeaderNotAvailableError("this broker has not heard of the new topics yet")
        for name in ("events", "ledger") if brokers > 1 else ():
            if int(configs[name].effective["min.insync.replicas"]) < 2:
                _warn_of_one_copy(settings.topic(name))
        for output in topics.live, topics.scores:
            if len(output) < len(topics.ledger):
                await _add_partitions(admin, output[0].topic, len(topics.ledger))
                raise errors.LeaderNotAvailableError("the new partitions have no leaders yet")
        return topics

    await ensure_topics(settings, *NAMES)
    async with clients.admin(settings) as admin:
        return await retry(attempt)


async def _survey(connections: Connections, settings: Settings, needed: tuple[TopicName, ...]) -> _Survey:
    request = MetadataRequest(list(map(settings.topic, NAMES)), allow_auto_topic_creation=False)
    cluster = (await connections.ask_any(request)).to_object()
    described: dict[str, Any] = {each["topic"]: each for each in cluster["topics"]}
    found, missing = [], []
    for name in NAMES:
        topic = settings.topic(name)
        code, partitions = described[topic]["error_code"], described[topic]["partitions"]
        if code == errors.UnknownTopicOrPartitionError.errno:
            missing.append(name)
        elif name in needed or code != errors.TopicAuthorizationFailedError.errno:
            check(code, "Describe", topic)
        found.append([TopicPartition(topic, number) for number in range(len(partitions))])
    return _Survey(Topics(*found), missing, len(cluster["brokers"]))


async def _create(
    admin: Admin, settings: Settings, missing: list[TopicName], brokers: int, needed: tuple[TopicName, ...]
) -> bool:
    """Returns whether any has been made, by this client or another."""
    replicas = settings.replication or min(3, brokers)
    durable = {"min.insync.replicas": str(max(1, replicas - 1))}
    wanted = [
        NewTopic(
            settings.topic(name),
            1 if name == "rejected" else settings.partitions,
            replicas,
            topic_configs=_INITIAL[name] | _REQUIRED[name] | durable,
        )
        for name in missing
    ]
    made = False
    for topic, code, detail in (await admin.create_topics(wanted)).topic_errors:
        if code != errors.TopicAuthorizationFailedError.errno or topic in map(settings.topic, needed):
            with suppress(errors.TopicAlreadyExistsError):
                check(code, "Create", topic, detail)
            made = True
    return made


@cache
def _warn_of_one_copy(topic: str) -> None:
    """Only an operator can add replicas, and without them a higher minimum would stop all writes."""
    advice = "give it three replicas and min.insync.replicas=2"
    log.warning("one broker's failure can lose what %s has acknowledged: %s", topic, advice)


def _refuse_unusable(settings: Settings, name: TopicName, config: Config) -> None:
    """These are for an operator to change: under `delete`, Kafka would at once drop the older events."""
    topic = settings.topic(name)
    if name == "events" and "compact" in config.effective["cleanup.policy"]:
        raise UnsafeError(
            f"{topic} is compacted, which drops events unread: set its cleanup.policy to delete"
        )
    if name != "events" and config.limit < LEAST_LIMIT:
        raise UnsafeError(f"{topic} takes too little: set its max.message.bytes to {LEAST_LIMIT} or more")


async def _require(admin: Admin, topic: str, config: Config, required: dict[str, str]) -> None:
    if wrong := {name: value for name, value in required.items() if config.effective.get(name) != value}:
        wanted = ", ".join(map("=".join, wrong.items()))
        log.warning("setting %s on %s", wanted, topic)
        # The request replaces all of a topic's own settings, so the others go along.
        (answer,) = await admin.alter_configs(
            [ConfigResource(ConfigResourceType.TOPIC, topic, config.own | wrong)]
        )
        ((code, detail, *_),) = answer.resources
        try:
            check(code, "AlterConfigs", topic, detail)
        except errors.KafkaError as error:
            if is_transient(error):
                raise
            raise UnsafeError(f"{topic} needs {wanted}, and Kafka will not set that: {error}") from None


async def _add_partitions(admin: Admin, topic: str, total: int) -> None:
    try:
        with suppress(errors.InvalidPartitionsError):  # Another worker was first.
            await admin.create_partitions({topic: NewPartitions(total)})
    except errors.TopicAuthorizationFailedError:
        raise MissingRightError("Alter", "topic", topic) from None
