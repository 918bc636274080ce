"""The web server does not say that all is well unless it knows so."""

import asyncio
import signal

import msgspec
import pytest

from stream_app.admin.boards import Board
from stream_app.client import Rating, connect
from stream_app.stack.process import LOOPBACK, free_port
from stream_app.web.dashboard.freshness import freshness_of
from tests.support.deployment import PATIENCE_SECONDS
from tests.support.faults import freeze, frozen

HEALTHY = Board("b", "ratings", None, None, "mean", [], 1, 1, 1, 0, 0, [], 1, None, "worker", None, 0, 0, [])


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, ("good", "Up to date")),
        ({"event_lag": 3}, ("good", "Live")),
        ({"ledger_lag": 3}, ("good", "Live")),
        ({"event_lag": 2_000_000}, ("slow", "Behind: 2,000,000 events unread")),
        ({"ledger_lag": 5000}, ("slow", "Catching up")),
        ({"problems": ["waited 9 s for Kafka"]}, ("bad", "Worker not ready")),
    ],
)
def test_only_a_board_with_nothing_on_its_way_is_up_to_date(change, expected):
    assert freshness_of(msgspec.structs.replace(HEALTHY, **change)) == expected


async def shown(site, text, path="/?board=films"):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while True:
            async with site.get(path) as response:
                if text in await response.text():
                    return
            await asyncio.sleep(0.1)


async def statuses(site):
    found = []
    for path in "/api/item?board=films&item=alien", "/api/board?board=absent", "/api/boards", "/":
        async with site.get(path) as response:
            found.append(response.status)
    return found


async def rate(deployment, count, settle):
    async with connect(deployment.settings) as client:
        await client.send(Rating(rater, "alien", 4, board="films") for rater in range(count))
        if settle:
            await client.settle()


async def test_unread_events_are_counted_with_no_worker_and_a_silent_kafka_shows(deployment, serve):
    deployment.overrides["default_scale"] = "1:5:1"
    worker, site = await deployment.start_worker(), await serve()
    await rate(deployment, 1, settle=True)
    await shown(site, 'good"><b>Up to date')
    await shown(await serve(kafka=f"{LOOPBACK}:{free_port()}"), 'bad"><b>Kafka is not answering')
    with frozen(deployment.stack.kafka):
        await shown(site, 'bad"><b>Kafka is not answering')
    worker.kill()
    await rate(deployment, 1234, settle=False)
    await shown(site, 'bad"><b>No worker, 1,234 events unread')
    await shown(site, '"event_lag":1234,', "/api/status")


async def test_while_redis_is_rebuilt_no_board_is_said_to_be_absent(deployment, serve):
    deployment.overrides["default_scale"] = "1:5:1"
    worker = await deployment.start_worker()
    await rate(deployment, 1, settle=True)
    site = await serve()
    assert await statuses(site) == [200, 404, 200, 200]
    freeze(worker)
    deployment.redis.delete(*deployment.redis.keys(f"{deployment.settings.prefix}:*"))
    assert await statuses(site) == [503] * 4
    async with connect(deployment.settings.model_copy(update={"default_scale": None})) as client:
        await client.rate("films", "bo", "alien", 4)  # It is not refused as being for an undeclared board.
    worker.signal(signal.SIGCONT)
    async with asyncio.timeout(PATIENCE_SECONDS):
        while (found := await statuses(site)) != [200, 404, 200, 200]:
            assert found[0] != 404
            await asyncio.sleep(0.01)
