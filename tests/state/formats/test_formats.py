"""What any release has stored opens whole in this one."""

from pathlib import Path

import msgspec
import pytest

from state import journal as journals
from state.store import FORMAT
from stream_app.admin.control import open_control
from stream_app.kafka.topics import ensure_topics
from stream_app.ledger.records import Ban
from tests.state.formats.record import PREFIX, Sample, rating
from tests.support.boards import contents

FILMS = [("alien", 2, 4.5), ("日本語", 1, 3)]


@pytest.fixture(params=range(1, FORMAT + 1))
def sample(request):
    return msgspec.msgpack.decode(
        Path(__file__).with_name(f"version-{request.param}.msgpack").read_bytes(), type=Sample
    )


def restore_redis(deployment, sample):
    deployment.redis.mset(
        sample.strings
    )  # Only the boards' summaries name these keys, so they keep their prefix.
    for key, fields in sample.hashes.items():
        deployment.redis.hset(key.replace(PREFIX, deployment.settings.prefix), mapping=fields)


async def restore_topics(deployment, sample):
    await ensure_topics(deployment.settings)
    producer = deployment.producer()
    for name, messages in sample.topics.items():
        for each in messages:
            place = {"partition": each.partition, "timestamp": each.timestamp}
            producer.produce(deployment.settings.topic(name), each.value, headers=each.headers, **place)
    assert producer.flush(60) == 0


def items(deployment, board):
    return deployment.table("export", board).select("item", "count", "^mean$").sort("item").rows()


async def assert_a_worker_carries_on(deployment):
    await deployment.start_worker()
    late = deployment.produce(
        [rating("ann", "withdrawn", 1, time=25), rating("ann", "alien", 1, time=15)], key=lambda: "k"
    )
    async with open_control(deployment.settings) as control:
        await control.settle({"films": dict(late)})
        assert items(deployment, "films") == FILMS
        summary = await control.give(Ban("films", "troll", banned=False))
    assert (summary.method, summary.definition.beta, summary.count, summary.replaced) == ("yzlm", 0.5, 4, 2)
    assert deployment.table("export", "jury")["item", "rank"].rows() == [
        ("a", 1),
        ("b", 2),
        ("c", 2),
        ("d", 4),
    ]
    assert deployment.table("status")["board"].to_list() == ["films", "jury"]


async def test_redis_opens_alone_and_then_with_its_ledger(deployment, sample):
    restore_redis(deployment, sample)
    assert items(deployment, "films") == FILMS
    await restore_topics(deployment, sample)
    await assert_a_worker_carries_on(deployment)
    assert "loaded" in deployment.workers[0].log.read_text()


async def test_the_ledger_opens_alone(deployment, sample):
    await restore_topics(deployment, sample)
    await assert_a_worker_carries_on(deployment)


async def test_a_crash_at_any_step_of_the_upgrade_loses_nothing(deployment, store, sample, monkeypatch):
    """Each round's new owner opens what the last left: a relabelled journal, then a mixed one, then new."""
    monkeypatch.setattr(journals, "FOLD_SLACK", -1e9)
    monkeypatch.setattr(journals, "ROWS_PER_FOLD_STEP", 2)
    restore_redis(deployment, sample)
    for partition in range(3):
        engine, position = await journals.Journal(store, partition, epoch=100).open()
        expected = contents(engine), position
        for commits in range(8):
            journal = journals.Journal(store, partition, epoch=101 + commits)
            engine, position = await journal.open()
            assert (contents(engine), position) == expected
            for _ in range(commits):
                await journal.commit(journal.prepare(engine, position))
        assert int(await store.redis.hget(journals.journal_key(store, partition), "first")) > 1
