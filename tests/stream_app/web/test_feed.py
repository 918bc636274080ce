import asyncio
import json

import aiohttp
import pytest

from state import activity
from stream_app.web.api import feed


async def broadcast(store, topic, *updates):
    keys = [json.dumps(key).encode() for *key, _ in updates]
    values = [value and json.dumps(value).encode() for *_, value in updates]
    await activity.broadcast(store, activity.Updates(topic, (1, 2), keys, values))


async def listeners(store, count):
    async with asyncio.timeout(30):
        while (await store.redis.pubsub_numsub(store.key("updates")))[0][1] != count:
            await asyncio.sleep(0.01)


async def follow(site, store, **query):
    response = await site.get("/api/updates", params=query)
    assert await response.content.readuntil(b"\n\n") == b"retry: 1000\n\n"
    await listeners(store, 1)
    return response


async def next_event(response):
    name, data = (
        (await asyncio.wait_for(response.content.readuntil(b"\n\n"), 30)).decode().strip().split("\n")
    )
    return name.removeprefix("event: "), json.loads(data.removeprefix("data: "))


async def test_each_client_gets_what_it_asked_for_from_one_listener(site, store):
    whole, narrow = (
        await follow(site, store, board="b"),
        await follow(site, store, board="b", topic="live", item="y"),
    )
    await broadcast(store, "scores", ("other", "item", "y", {"n": 0}), ("b", "item", "y", {"n": 1}))
    await broadcast(store, "live", ("b", "rater", "y", {"n": 2}), ("b", "item", "y", None))
    removal = "live", {"board": "b", "item": "y", "removed": True, "version": [1, 2]}
    assert [await next_event(whole) for _ in range(3)] == [("scores", {"n": 1}), ("live", {"n": 2}), removal]
    assert await next_event(narrow) == removal
    whole.close(), narrow.close()
    await listeners(store, 0)


async def test_a_client_that_stops_reading_is_dropped_and_holds_up_no_other(site, store):
    stalled, keen = await follow(site, store, board="b"), await follow(site, store, board="b")
    for number in range(800):  # 40 MB, well past what the sockets hold
        await broadcast(store, "live", ("b", "item", "x", {"n": number, "padding": "x" * 50_000}))
        assert (await next_event(keen))[1]["n"] == number
    with pytest.raises(aiohttp.ClientError):
        await asyncio.wait_for(stalled.read(), 30)


async def test_clients_are_limited_in_number(site, store, monkeypatch):
    monkeypatch.setattr(feed, "MOST_CLIENTS", 1)
    async with await follow(site, store, board="b"), site.get("/api/updates?board=b") as refused:
        assert refused.status == 503
