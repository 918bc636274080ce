import asyncio
import signal

from aiokafka import ConsumerRecord
from aiokafka.consumer import fetcher

from stream_app.kafka import clients
from stream_app.kafka.internals.records import use_bare_records
from stream_app.kafka.topics import ensure_topics
from tests.support.faults import freeze


async def read_all(settings, partition):
    async with clients.consumer(settings) as consumer:
        consumer.assign([partition])
        consumer.seek(partition, 1)
        records = []
        while len(records) < 9:
            records += (await consumer.getmany(timeout_ms=1000, max_records=4)).get(partition, [])
        assert await consumer.position(partition) == 10
    return type(records[0]), [
        (each.offset, each.timestamp, each.value, list(each.headers)) for each in records
    ]


async def test_bare_records_say_what_ordinary_ones_do(deployment, monkeypatch):
    settings = deployment.settings
    partition = (await ensure_topics(settings)).events[0]
    async with clients.producer(settings) as producer:
        await clients.send_all(
            producer, partition, [(None, b"x" * size or None, [("h", b"1")]) for size in range(10)]
        )
    ordinary_type, ordinary = await read_all(settings, partition)
    monkeypatch.setattr(fetcher, "PartitionRecords", fetcher.PartitionRecords)  # To put it back afterwards.
    use_bare_records()
    bare_type, bare = await read_all(settings, partition)
    assert bare == ordinary
    assert ordinary_type is ConsumerRecord is not bare_type


async def test_a_producer_can_be_cancelled_while_kafka_is_silent(deployment):
    partition, sending = (await ensure_topics(deployment.settings)).events[0], asyncio.Event()

    async def send():
        async with clients.producer(deployment.settings) as producer:
            await clients.send_all(producer, partition, [(None, b"heard", [])])
            freeze(deployment.stack.kafka)
            sending.set()
            await clients.send_all(producer, partition, [(None, b"unheard", [])])

    task = asyncio.create_task(send())
    try:
        await sending.wait()
        await asyncio.sleep(1)
        task.cancel()
        await asyncio.wait([task], timeout=30)
        assert task.cancelled()
    finally:
        deployment.stack.kafka.signal(signal.SIGCONT)
