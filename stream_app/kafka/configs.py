"""Reads a topic's settings, and among them how large a message it takes."""

from contextlib import suppress
from typing import NamedTuple

from aiokafka.admin.config_resource import ConfigResourceType
from aiokafka.protocol.admin import DescribeConfigsRequest

from stream_app.kafka.errors import MissingRightError, check, retry
from stream_app.kafka.internals.clients import Producer
from stream_app.kafka.internals.connections import Connections

LEAST_LIMIT = 64 * 1024
"""The lowest `max.message.bytes` that a worker runs with, and what a client that may not ask assumes."""
LARGEST_LIMIT = 1 << 20
"""Nothing is gained by larger messages."""
_SET_ON_TOPIC = 1
"""Kafka's `ConfigSource` for a setting made on the topic itself."""


class Config(NamedTuple):
    effective: dict[str, str]
    own: dict[str, str]
    """Those that are set on the topic, rather than taken from the broker."""

    @property
    def limit(self) -> int:
        return int(self.effective.get("max.message.bytes", LARGEST_LIMIT))


async def read_config(connections: Connections, topic: str) -> Config:
    async def ask() -> Config:
        request = DescribeConfigsRequest([(ConfigResourceType.TOPIC, topic, None)], False)
        ((code, detail, _, _, entries),) = (await connections.ask_any(request)).resources
        check(code, "DescribeConfigs", topic, detail)
        own = {name: value for name, value, _, source, *_ in entries if source == _SET_ON_TOPIC}
        return Config({name: value for name, value, *_ in entries}, own)

    return await retry(ask)


async def topic_limit(producer: Producer, topic: str) -> int | None:
    """Its `max.message.bytes`, unless the producer may not ask. It is read once."""
    if topic not in producer.limits:
        limit = None
        with suppress(MissingRightError):
            limit = (await read_config(producer.connections, topic)).limit
        producer.limits[topic] = limit
    return producer.limits[topic]


async def message_bytes(producer: Producer, topic: str) -> int:
    """How much a message or a batch may hold. The rest is for framing, and what compression may add."""
    return min(await topic_limit(producer, topic) or LEAST_LIMIT, LARGEST_LIMIT) * 7 // 8
