"""Producers as they come: compressing, retrying, and aborting transactions."""

import json
import random

import pytest

from tests.support.deployment import eventually
from tests.support.traffic import Traffic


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
