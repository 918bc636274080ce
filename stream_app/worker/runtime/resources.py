"""The connections that the parts of a worker share."""

import os
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from aiokafka import TopicPartition

from state.journal import read_head
from state.store import Store
from stream_app.kafka import clients
from stream_app.kafka.errors import retry
from stream_app.kafka.internals.clients import Consumer, Producer
from stream_app.kafka.topics import Topics, repair_topics
from stream_app.ledger.topic import LedgerTopic
from stream_app.redis_client import open_store
from stream_app.settings import Settings
from stream_app.worker.runtime.endpoints import serve_health
from stream_app.worker.runtime.health import Health
from stream_app.worker.runtime.notices import Notices
from stream_app.worker.runtime.pacer import Pacer
from stream_app.worker.runtime.rejected import RejectedTopic


@dataclass(frozen=True)
class Resources:
    settings: Settings
    name: str
    topics: Topics
    ledger: LedgerTopic
    store: Store
    health: Health
    pacer: Pacer
    notices: Notices
    rejected: RejectedTopic
    probe: Consumer
    """Only asks where partitions begin and end."""
    # A producer has one request in flight per broker, so a shared one would queue live updates behind scores.
    ledger_producer: Producer
    live_producer: Producer
    scores_producer: Producer

    async def end_offset(self, partition: TopicPartition) -> int:
        return int((await self.probe.end_offsets([partition]))[partition])


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[Resources]:
    """Connect to Redis and Kafka, and refuse to go on unless what they hold belongs together."""
    async with AsyncExitStack() as stack:
        enter, health = stack.enter_async_context, Health(settings.stall_seconds)
        await enter(serve_health(settings, health))
        store = await enter(open_store(settings))
        await store.server_id()
        topics = await repair_topics(settings)
        ledger = LedgerTopic(settings, topics.ledger)
        heads = {each.partition: await read_head(store, each.partition) for each in topics.ledger}
        await retry(
            lambda: ledger.verify({partition: head.position.last for partition, head in heads.items()})
        )
        ledger_producer = await enter(clients.producer(settings, compression_type="snappy"))
        notices = Notices(store)
        yield Resources(
            settings=settings,
            name=f"{socket.gethostname()}:{os.getpid()}",
            topics=topics,
            ledger=ledger,
            store=store,
            health=health,
            pacer=Pacer(),
            notices=notices,
            rejected=RejectedTopic(ledger_producer, topics, notices, health),
            probe=await enter(clients.consumer(settings)),
            ledger_producer=ledger_producer,
            live_producer=await enter(clients.producer(settings)),
            scores_producer=await enter(clients.producer(settings)),
        )
