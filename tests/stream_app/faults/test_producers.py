"""Producers as they come: compressing, retrying, aborting, and careless with headers and time."""

import asyncio
import json
import random
import subprocess
import time

import pytest

from stream_app.admin.control import open_control
from stream_app.kafka import clients
from stream_app.kafka.topics import ensure_topics
from tests.support.deployment import eventually
from tests.support.tools import find_tool
from tests.support.traffic import Traffic
from tests.support.workers import metric


@pytest.fixture
def deployment(deployment):
    deployment.overrides["default_scale"] = "1:5:1"
    return deployment


async def test_every_codec_and_a_producer_that_repeats_itself(deployment):
    await deployment.start_worker()
    traffic = Traffic(deployment)
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        traffic.send(
            [traffic.next_event() for _ in range(500)], **{"compression.type": codec, "linger.ms": 50}
        )
    # Without idempotence, a retry after a lost answer is simply the same messages again.
    traffic.send(random.Random(0).sample(list(traffic.sent.values()), 700), **{"enable.idempotence": False})
    await traffic.assert_counted_once()


async def test_an_aborted_transaction_counts_for_nothing_and_leaves_no_lag(deployment):
    await deployment.start_worker()
    producer = deployment.producer(**{"transactional.id": deployment.settings.prefix})
    producer.init_transactions(60)
    traffic = Traffic(deployment)
    for commit in (False, True, False, True, False):
        producer.begin_transaction()
        for _ in range(200):
            noted = traffic.note_delivery if commit else None
            producer.produce(
                deployment.settings.topic("events"), json.dumps(traffic.next_event()), on_delivery=noted
            )
        producer.flush(60)
        producer.commit_transaction(60) if commit else producer.abort_transaction(60)
    assert len(traffic.sent) == 400
    await traffic.assert_counted_once()

    def no_lag():
        assert "lag: 0 events" in deployment.run("status").stdout

    eventually(no_lag)


async def test_events_behind_an_open_transaction_count_as_unread(deployment):
    worker = await deployment.start_worker()
    event = json.dumps({"rater": "ann", "item": "alien", "value": 4})
    stuck = deployment.producer(**{"transactional.id": deployment.settings.prefix})
    stuck.init_transactions(60)
    stuck.begin_transaction()
    for producer, count in (stuck, 1), (deployment.producer(), 99):
        for _ in range(count):
            producer.produce(deployment.settings.topic("events"), event, partition=0)
        producer.flush(60)

    def unread():
        assert metric(worker, "reputation_event_lag") == 100

    eventually(unread)
    assert "lag: 100 events" in deployment.run("status").stdout


async def test_a_header_name_that_is_not_text_and_a_missing_timestamp(deployment):
    def rating(rater, value, **more):
        return json.dumps({"rater": rater, "item": "alien", "value": value} | more).encode()

    settings, to = deployment.settings, (await ensure_topics(deployment.settings)).events[0]
    kcat = [find_tool("kcat"), "-P", "-b", settings.kafka, "-t", to.topic, "-p", "0", "-H", b"r\xe9gion=1"]
    for codec in "none", "gzip":
        lines = b"\n".join(rating(f"{codec} {number}", 5) for number in range(20))
        await asyncio.to_thread(subprocess.run, [*kcat, "-z", codec], input=lines, check=True)
    async with clients.producer(settings) as producer:
        await clients.send_all(producer, to, [(None, rating("ann", 1, time=time.time() - 60), [])])
        batch = producer.create_batch()
        batch.append(timestamp=-1, key=None, value=rating("ann", 5))
        last = await (await producer.send_batch(batch, to.topic, partition=0))
    assert deployment.messages("events")[-1].timestamp()[1] == -1
    await deployment.start_worker()
    async with open_control(settings) as control:
        await control.settle({"default": {0: last.offset}})
    assert deployment.table("export", "default")["count", "mean"].rows() == [(41, 5)]
