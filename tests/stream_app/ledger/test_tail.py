"""A reader on real Kafka, whose process appends to the partition as others do."""

import asyncio
import random
from contextlib import aclosing, asynccontextmanager

import pytest
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from stream_app.kafka import clients
from stream_app.kafka.topics import ensure_topics
from stream_app.ledger import tail
from stream_app.ledger.records import Claim
from stream_app.ledger.topic import LedgerTopic
from tests.support.deployment import PATIENCE_SECONDS


@asynccontextmanager
async def following(settings):
    """Yields the reader's ledger, another process's, a producer, and a queue of what has been read."""

    async def follow():
        async with aclosing(own.read(0, 0)) as polls:
            async for entries in polls:
                for entry in entries:
                    await read.put(entry)

    partitions, read = (await ensure_topics(settings)).ledger, asyncio.Queue(1)
    own, other = LedgerTopic(settings, partitions), LedgerTopic(settings, partitions)
    async with asyncio.timeout(PATIENCE_SECONDS), clients.producer(settings) as producer:
        reader = asyncio.create_task(follow())
        await own.append(producer, 0, Claim("first"))
        await read.get()
        yield own, other, producer, read
        reader.cancel()
        await asyncio.wait([reader])


@pytest.mark.parametrize("clock", ["CreateTime", "LogAppendTime"])
@pytest.mark.parametrize("shared_seconds", [0, tail.SHARED_SECONDS])
async def test_each_record_is_read_once_and_as_kafka_holds_it(deployment, monkeypatch, clock, shared_seconds):
    monkeypatch.setattr(tail, "SHARED_SECONDS", shared_seconds)
    settings, draw, size = deployment.settings, random.Random(0), 300

    async def write():
        for number in range(size):
            await (other if draw.random() < 0.1 else own).append(producer, 0, Claim(str(number)))
            await asyncio.sleep(draw.choice([0] * 30 + [0.01, 2 * tail.QUIET_SECONDS]))

    async with following(settings) as (own, other, producer, read), clients.admin(settings) as admin:
        changed = {"message.timestamp.type": clock}
        await admin.alter_configs(
            [ConfigResource(ConfigResourceType.TOPIC, own.partitions[0].topic, changed)]
        )
        writing, found = asyncio.create_task(write()), []
        for _ in range(size):
            found.append(await read.get())
            await asyncio.sleep(draw.choice([0] * 50 + [0.3]))  # It falls behind by more than it keeps.
        await writing
        assert found == [entry async for entry in other.read_until(0, 1 + size)][1:]


async def test_a_record_of_its_own_needs_no_fetch_unless_another_came_between(deployment, monkeypatch):
    monkeypatch.setattr(tail, "QUIET_SECONDS", 3600)
    async with following(deployment.settings) as (own, other, producer, read):
        for number in range(5):
            await own.append(producer, 0, Claim(str(number)))
            assert (await read.get())[1] == Claim(str(number))
        await other.append(producer, 0, Claim("between"))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(read.get(), 1)
        await own.append(producer, 0, Claim("last"))
        assert [(await read.get())[1].worker for _ in range(2)] == ["between", "last"]


async def test_a_claim_that_follows_its_last_record_is_noticed(deployment):
    async with following(deployment.settings) as (own, other, producer, read):
        for ledger, name in (own, "a"), (own, "b"), (own, "c"), (other, "rival"):
            await ledger.append(producer, 0, Claim(name))
            assert (await read.get())[1] == Claim(name)
