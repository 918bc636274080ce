"""Kafka clients, set up alike everywhere."""

import asyncio
import ssl
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any, TypeAlias

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError

from reputation.errors import InputError, ReputationError
from stream_app.kafka.internals import abandon
from stream_app.settings import Settings

Headers: TypeAlias = list[tuple[str, bytes]]
Message: TypeAlias = tuple[bytes | None, bytes | None, Headers]
"""Key, value and headers."""

NO_HEADERS: Headers = []
BATCH_BYTES = 512 * 1024
MESSAGE_BYTES = 900 * 1024
"""Under a broker's default limit of 1 MiB, with room for headers."""


@asynccontextmanager
async def admin(settings: Settings) -> AsyncIterator[AIOKafkaAdminClient]:
    """A Kafka error that leaves the block becomes a one-line explanation, as with the other clients."""
    client = AIOKafkaAdminClient(**_connection(settings))
    async with _running(settings, client, client.close):
        yield client


@asynccontextmanager
async def producer(settings: Settings, **options: Any) -> AsyncIterator[AIOKafkaProducer]:
    """Idempotent: a retry neither repeats nor reorders a message."""
    options = {"enable_idempotence": True, "max_batch_size": BATCH_BYTES} | options
    client = AIOKafkaProducer(**_connection(settings), **options)
    async with _running(settings, client, client.stop):
        try:
            yield client
        except asyncio.CancelledError:
            await abandon(client)
            raise


@asynccontextmanager
async def consumer(settings: Settings, **options: Any) -> AsyncIterator[AIOKafkaConsumer]:
    """It skips aborted transactions, and neither commits nor moves its position by itself."""
    careful = {"isolation_level": "read_committed", "enable_auto_commit": False, "auto_offset_reset": "none"}
    client = AIOKafkaConsumer(**_connection(settings), **careful | options)
    async with _running(settings, client, client.stop):
        yield client


async def send_all(sender: AIOKafkaProducer, to: TopicPartition, messages: Iterable[Message]) -> list[range]:
    """Send messages in order, and return the offsets of each batch.

    A batch is acknowledged before the next is sent, so a failure cannot leave a gap in the middle.
    """

    async def flush() -> None:
        count = batch.record_count()
        first = (await (await sender.send_batch(batch, to.topic, partition=to.partition))).offset
        sent.append(range(first, first + count))

    sent: list[range] = []
    batch, now = sender.create_batch(), int(time.time() * 1000)
    for key, value, headers in messages:
        while batch.append(timestamp=now, key=key, value=value, headers=headers) is None:
            await flush()
            batch = sender.create_batch()
    if batch.record_count():
        await flush()
    return sent


@asynccontextmanager
async def _running(settings: Settings, client: Any, stop: Any) -> AsyncIterator[None]:
    try:
        await client.start()
        yield
    except KafkaError as error:
        raise ReputationError(f"cannot use Kafka at {settings.kafka} (REPUTATION_KAFKA): {error}") from None
    finally:
        await stop()


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    try:
        wanted = settings.kafka_tls or settings.kafka_ca_file is not None
        return ssl.create_default_context(cafile=settings.kafka_ca_file) if wanted else None
    except OSError as error:
        raise InputError(f"REPUTATION_KAFKA_CA_FILE: {error}") from None


def _connection(settings: Settings) -> dict[str, Any]:
    tls = tls_context(settings)
    options = {"bootstrap_servers": settings.kafka, "client_id": settings.prefix, "ssl_context": tls}
    if settings.kafka_sasl:
        if not (settings.kafka_username and settings.kafka_password):
            raise InputError(
                "REPUTATION_KAFKA_SASL needs REPUTATION_KAFKA_USERNAME and REPUTATION_KAFKA_PASSWORD"
            )
        options["sasl_mechanism"] = settings.kafka_sasl
        options["sasl_plain_username"] = settings.kafka_username
        options["sasl_plain_password"] = settings.kafka_password.get_secret_value()
    options["security_protocol"] = ("SASL_" if settings.kafka_sasl else "") + ("SSL" if tls else "PLAINTEXT")
    return options
