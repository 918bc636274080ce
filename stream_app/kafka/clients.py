"""Kafka clients, set up alike everywhere."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import TopicPartition
from aiokafka.errors import ClusterAuthorizationFailedError, KafkaError

from reputation.errors import ReputationError
from stream_app.kafka.configs import message_bytes
from stream_app.kafka.errors import KafkaUnavailableError, MissingRightError, is_transient, needing
from stream_app.kafka.internals.clients import Admin, Consumer, Headers, Message, Producer
from stream_app.kafka.internals.records import Record
from stream_app.kafka.security import connection_options
from stream_app.settings import Settings

NO_HEADERS: Headers = []
BATCH_BYTES = 512 * 1024


@asynccontextmanager
async def admin(settings: Settings) -> AsyncIterator[Admin]:
    """A Kafka error that leaves the block becomes a one-line explanation, as with the other clients."""
    client = Admin(settings.kafka, connection_options(settings))
    async with _running(settings, client, client.close):
        yield client


@asynccontextmanager
async def producer(settings: Settings, **options: Any) -> AsyncIterator[Producer]:
    """Idempotent: a retry neither repeats nor reorders a message."""
    options = {"enable_idempotence": True, "max_batch_size": BATCH_BYTES} | options
    client = Producer(settings.kafka, connection_options(settings), **options)
    async with _running(settings, client, client.stop):
        try:
            yield client
        except (asyncio.CancelledError, KafkaUnavailableError):
            await client.abandon()
            raise


@asynccontextmanager
async def consumer(settings: Settings, **options: Any) -> AsyncIterator[Consumer]:
    """It skips aborted transactions, and neither commits nor moves its position by itself."""
    careful = {"isolation_level": "read_committed", "enable_auto_commit": False, "auto_offset_reset": "none"}
    client = Consumer(settings.kafka, connection_options(settings), **careful | options)
    async with _running(settings, client, client.stop):
        yield client


async def send_all(sender: Producer, to: TopicPartition, messages: Iterable[Message]) -> list[range]:
    """Send messages in order, in batches that their topic takes, and return the offsets of each batch.

    A batch is acknowledged before the next is sent, so a failure cannot leave a gap in the middle.
    """
    sent, size = [], min(BATCH_BYTES, await message_bytes(sender, to.topic))
    for batch in sender.batches(messages, size, int(time.time() * 1000)):
        first = (await _send(sender, to, batch)).offset
        sent.append(range(first, first + batch.record_count()))
    return sent


async def send_one(sender: Producer, to: TopicPartition, value: bytes, headers: Headers) -> Record:
    """Send a message with no key, and return it as a consumer will be given it."""
    (batch,) = sender.batches([(None, value, headers)], len(value), now := int(time.time() * 1000))
    stored = await _send(sender, to, batch)
    timestamp = now if stored.timestamp == -1 else stored.timestamp  # A topic may use the broker's clock.
    return Record(stored.offset, timestamp, stored.timestamp_type, value=value, headers=tuple(headers))


async def _send(sender: Producer, to: TopicPartition, batch: Any) -> Any:
    with needing("Write"):
        return await (await sender.send_batch(batch, to.topic, partition=to.partition))


@asynccontextmanager
async def _running(settings: Settings, client: Any, stop: Any) -> AsyncIterator[None]:
    try:
        try:
            await client.start()
        except ClusterAuthorizationFailedError:  # A producer gets its id only if it may write to some topic.
            raise MissingRightError("Write", "topics", f"{settings.prefix}.*") from None
        yield
    except KafkaError as error:
        kind = KafkaUnavailableError if is_transient(error) else ReputationError
        raise kind(f"cannot use Kafka at {settings.kafka} (REPUTATION_KAFKA): {error}") from None
    finally:
        await stop()
