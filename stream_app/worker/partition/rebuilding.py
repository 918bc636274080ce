"""Tells readers once Redis has the scores of all a shard's boards, after it was new or had lost some."""

import asyncio

from state.scoreboard import rebuild
from state.scoreboard.read import read_names
from stream_app.worker.partition.shard import Shard
from stream_app.worker.runtime.resources import Resources

CHECK_SECONDS = 0.1


async def follow_rebuild(shard: Shard, resources: Resources) -> None:
    """The worker is not ready until then."""
    store, lease, server = resources.store, shard.lease, shard.journal.server
    refresher, part = shard.publisher.refresher, f"{lease}, scoreboards"
    resources.health.unready[part] = "looking for them in Redis"
    if await rebuild.begin(store, lease.partition, server):
        resources.health.unready[part] = "rebuilding them in Redis"
        while not refresher.started:
            await asyncio.sleep(CHECK_SECONDS)
        lacking = refresher.untried() - set(await read_names(store))
        while lacking := lacking & refresher.untried():
            await asyncio.sleep(CHECK_SECONDS)
        await rebuild.finish(store, lease.partition, len(resources.topics.ledger), lease.epoch, server)
    resources.health.unready.pop(part, None)
