"""Saves a shard's changed rows to the journal, together with the ledger position that they reflect."""

import asyncio
from contextlib import suppress

from stream_app.worker.partition.shard import Shard
from stream_app.worker.runtime.health import Health
from stream_app.worker.runtime.pacer import Pacer

COMMIT_SECONDS = 0.5
BACKLOG_COMMIT_SECONDS = 2
"""A backlog changes most raters and items between any two commits, so fewer commits write far less."""


async def keep_committing(shard: Shard, health: Health, pacer: Pacer) -> None:
    lease, journal, replica = shard.lease, shard.journal, shard.replica
    committed = replica.position.offset
    while not lease.ended:
        if not journal.folding:
            await _until_due(shard, pacer)
        shard.commit_now.clear()
        async with shard.lock:
            if lease.ended or (replica.position.offset == committed and not journal.folding):
                continue
            commit = journal.prepare(replica.engine, replica.position)
        while not (lease.ended or await health.try_redis(f"{lease}, Redis commit", journal.commit(commit))):
            await asyncio.sleep(COMMIT_SECONDS)
        committed = commit.position.offset


async def _until_due(shard: Shard, pacer: Pacer) -> None:
    for _ in range(round(BACKLOG_COMMIT_SECONDS / COMMIT_SECONDS)):
        with suppress(TimeoutError):
            await asyncio.wait_for(shard.commit_now.wait(), COMMIT_SECONDS)
        if shard.commit_now.is_set() or not pacer.behind:
            return
