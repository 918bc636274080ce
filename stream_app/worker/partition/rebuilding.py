"""Tells readers once Redis has the scores of all a shard's boards, after it was new or had lost some."""

import asyncio

from state.scoreboard import rebuild
from state.scoreboard.read import read_names
from stream_app.worker.partition.shard import Shard
from stream_app.worker.runtime.resources import Resources

CHECK_SECONDS, RETRY_SECONDS = 0.1, 1


async def follow_rebuild(shard: Shard, resources: Resources) -> None:
    """The worker is not ready until then."""
    health, part = resources.health, f"{shard.lease}, scoreboards"
    health.unready[part] = "Redis may not have them all yet"
    while not (shard.lease.ended or await health.try_redis(part, _wait_for_scoreboards(shard, resources))):
        await asyncio.sleep(RETRY_SECONDS)


async def _wait_for_scoreboards(shard: Shard, resources: Resources) -> None:
    store, lease, refresher = resources.store, shard.lease, shard.publisher.refresher
    if not await rebuild.begin(store, lease.partition, shard.journal.server):
        return
    while not (refresher.started or lease.ended):
        await asyncio.sleep(CHECK_SECONDS)
    lacking = refresher.untried() - set(await read_names(store))
    while (lacking := lacking & refresher.untried()) and not lease.ended:
        await asyncio.sleep(CHECK_SECONDS)
    if not lease.ended:
        partitions = len(resources.topics.ledger)
        await rebuild.finish(store, lease.partition, partitions, lease.epoch, shard.journal.server)
