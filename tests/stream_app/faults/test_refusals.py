"""A worker refuses to run, and names the cause, wherever running on would lose or corrupt data."""

import confluent_kafka
import pytest
from confluent_kafka.admin import ConfigResource, NewPartitions, NewTopic

from state.journal import journal_key
from state.store import Store
from stream_app.admin.control import open_control
from tests.support.deployment import eventually

KEY = "one partition"


def ratings(item, count=3):
    return [{"rater": rater, "item": item, "value": 4} for rater in range(count)]


async def rate(deployment, item, count=3):
    places = deployment.produce(ratings(item, count), key=lambda: KEY)
    async with open_control(deployment.settings) as control:
        await control.settle({"default": dict(places)})
    return places


@pytest.fixture
async def used(deployment):
    """A deployment with a running worker, and some history."""
    deployment.overrides["default_scale"] = "1:5:1"
    await deployment.start_worker()
    await rate(deployment, "old")
    return deployment


def finish(futures):
    return [future.result(60) for future in futures.values()]


def recreate(deployment, name):
    topic = deployment.settings.topic(name)
    finish(deployment.admin.delete_topics([topic]))
    finish(deployment.admin.create_topics([NewTopic(topic, 3)]))


def expire(deployment, name):
    """What retention does."""
    topic = deployment.settings.topic(name)
    finish(
        deployment.admin.delete_records(
            [confluent_kafka.TopicPartition(topic, each, -1) for each in range(3)]
        )
    )


async def test_a_recreated_events_topic_until_it_is_declared_a_new_generation(used):
    used.workers[0].stop()
    recreate(used, "events")
    used.produce(ratings("new", 10), key=lambda: KEY)
    used.assert_refuses_to_start("events was recreated or truncated")
    assert "REPUTATION_EVENTS_GENERATION=1" in used.workers[-1].last_words()

    used.overrides["events_generation"] = 1
    await used.start_worker()
    await rate(used, "newer")
    assert dict(used.table("export", "default")["item", "count"].rows()) == {"old": 3, "new": 10, "newer": 3}


async def test_an_events_topic_that_loses_its_end_under_a_running_worker(used):
    finish(used.admin.delete_topics([used.settings.topic("events")]))
    used.produce(ratings("new", 1))  # The broker makes the topic again.
    eventually(lambda: used.assert_refused(used.workers[0], "events was recreated or truncated"))


async def test_a_recreated_ledger_until_what_was_derived_from_it_is_deleted_too(used):
    used.workers[0].stop()
    recreate(used, "ledger")
    used.assert_refuses_to_start("ledger was recreated or truncated")

    finish(used.admin.delete_consumer_groups([used.settings.prefix]))
    used.redis.flushall()
    await used.start_worker()
    await rate(used, "new")
    assert dict(used.table("export", "default")["item", "count"].rows()) == {"old": 3, "new": 3}


async def test_a_ledger_whose_start_is_gone(used):
    used.workers[0].stop()
    expire(used, "ledger")
    used.assert_refuses_to_start("the start of")


async def test_a_changed_ledger_partition_count_even_with_redis_lost(used):
    finish(used.admin.create_partitions([NewPartitions(used.settings.topic("ledger"), 5)]))
    eventually(lambda: used.assert_refused(used.workers[0], "changed from 3 to 5"))
    used.redis.flushall()
    used.assert_refuses_to_start("changed from 3 to 5")
    assert "changed from 3 to 5" in used.run("ban", "default", "ann", check=False).stderr


async def test_a_newer_stored_format_in_the_ledger_and_in_redis(used):
    producer = used.producer()
    producer.produce(
        used.settings.topic("ledger"), b"", partition=0, headers={"format": "3", "partitions": "3"}
    )
    assert producer.flush(60) == 0
    eventually(lambda: used.assert_refused(used.workers[0], "stored format 3"))
    used.redis.hset(journal_key(Store(None, used.settings.prefix), 1), "format", 4)
    used.assert_refuses_to_start("Redis holds stored format 4")


async def test_a_redis_that_may_evict(used):
    used.redis.config_set("maxmemory", "10gb", "maxmemory-policy", "allkeys-lru")
    try:
        eventually(lambda: used.assert_refused(used.workers[0], "Redis may evict"))
        used.assert_refuses_to_start("Redis may evict")
    finally:
        used.redis.config_set("maxmemory", 0, "maxmemory-policy", "noeviction")


async def test_events_that_expired_unread_are_reported(used):
    used.workers[0].stop()
    used.produce(ratings("missed", 7), key=lambda: KEY)
    expire(used, "events")
    worker = await used.start_worker()
    await rate(used, "new")
    assert "7 offsets" in worker.log.read_text()
    assert "7 expired" in used.run("status").stdout


async def test_topics_that_the_broker_made_by_itself_are_put_right(deployment):
    names = [deployment.settings.topic(name) for name in ("ledger", "scores")]
    finish(
        deployment.admin.create_topics(
            [NewTopic(names[0], 2), NewTopic(names[1], 1, config={"segment.ms": "99999"})]
        )
    )
    await deployment.start_worker()
    ledger, scores = finish(
        deployment.admin.describe_configs([ConfigResource("topic", name) for name in names])
    )
    assert ledger["retention.ms"].value == "-1"
    assert (scores["cleanup.policy"].value, scores["segment.ms"].value) == ("compact", "99999")
    assert len(deployment.admin.list_topics(names[1]).topics[names[1]].partitions) == 2
