"""Reads one ledger partition for the board agent."""

import asyncio
from contextlib import aclosing

from state.errors import FencedError
from stream_app.ledger.records import Claim
from stream_app.worker.runtime.channels import BatchChannel, LedgerEntries
from stream_app.worker.runtime.lease import Lease
from stream_app.worker.runtime.resources import Resources

BACKLOG_RECORDS = 500
"""A poll with so many shows that the shard is catching up."""


async def keep_reading(resources: Resources, lease: Lease, start: int, channel: BatchChannel) -> None:
    """Raises `FencedError` at a later owner's claim."""
    async with aclosing(resources.ledger.read(lease.partition, start)) as polls:
        async for entries in polls:
            if lease.ended:
                return
            for place, record in entries:
                if isinstance(record, Claim) and place.offset > lease.epoch:
                    raise FencedError(f"{record.worker} has claimed it")
            if entries:
                before, start = start, entries[-1][0].offset + 1
                if start - before >= BACKLOG_RECORDS:
                    resources.pacer.note_backlog()
                await channel.put(LedgerEntries(lease, entries, applied := asyncio.Event()))
                await applied.wait()
