"""Messages that a worker sends only around a failover, written to the topic by hand."""

import asyncio
import json

from stream_app.client import Removal
from stream_app.client.subscription import read_updates
from stream_app.kafka.topics import ensure_topics
from stream_app.ledger.records import partition_of


def publish(deployment, *messages):
    producer, compact = deployment.producer(), json.JSONEncoder(separators=(",", ":")).encode
    for board, item, count, version in messages:
        update = {"board": board, "item": item, "count": count, "mean": 1, "mizzaro": 1, "steadiness": 1}
        producer.produce(
            deployment.settings.topic("live"),
            compact(update | {"version": version}) if count else None,
            compact([board, "item", item]),
            partition_of("b", deployment.settings.partitions),
            headers={"version": compact(version)},
        )
    assert producer.flush(60) == 0


async def until(runs, last):
    found = []
    while last not in found:
        run = await asyncio.wait_for(anext(runs), 60)
        found += [(each.id, None) if isinstance(each, Removal) else (each.item, each.count) for each in run]
    return found


async def test_only_news_comes_through(deployment):
    settings, topics = deployment.settings, await ensure_topics(deployment.settings)
    history = [("b", "x", 1, [1, 1]), ("b", "x", 3, [2, 1]), ("b", "x", 2, [1, 2]), ("bb", "z", 1, [1, 1])]
    publish(deployment, *history, ("b", "gone", 1, [1, 1]), ("b", "gone", None, [2, 1]))
    current, from_now = (read_updates(settings, topics, "live", "b", wanted) for wanted in (True, False))
    assert [(each.item, each.count) for each in await anext(current)] == [("x", 3)]
    assert await anext(from_now) == []

    repeated, republished, stale = ("b", "x", 3, [2, 1]), ("b", "x", 3, [3, 1]), ("b", "gone", 5, [1, 9])
    publish(deployment, repeated, republished, stale, ("b", "x", None, [3, 2]), ("b", "y", 1, [3, 3]))
    assert await until(current, ("y", 1)) == [("x", None), ("y", 1)]
    assert ("x", 1) not in await until(from_now, ("y", 1))
    await current.aclose(), await from_now.aclose()
